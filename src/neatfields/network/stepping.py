"""Step one network from Python, where for a small one the call itself is most of the cost."""

import struct
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.lanes import SINGLE
from neatfields.network.form import Networks
from neatfields.network.gauges import admit, emit, single_step
from neatfields.network.strips import ROWS_WORTH_STRIPS, Strips
from neatfields.shapes import Interface


class Stepper(Protocol):
    steps: int

    def step(self, observation: Any) -> Any: ...
    def reset(self) -> None: ...


def stepper_for(network: Networks, interface: Interface, gauges: NDArray[Any]) -> Stepper:
    kind = _LargeStepper if network.most_rows >= ROWS_WORTH_STRIPS else _SmallStepper
    return kind(network, interface, gauges)


class _SmallStepper:
    steps = 0

    def __init__(self, network: Networks, interface: Interface, gauges: NDArray[Any]) -> None:
        inputs, outputs = network.input_count, network.output_count
        values = np.zeros(inputs + 2 * network.most_rows, np.float32)
        self._interface = interface
        self._inputs, self._state = values[:inputs], values[inputs + outputs :]
        self._outputs = values[inputs : inputs + outputs]
        self._advance = single_step(network, gauges, values.view(SINGLE))
        self._pack = partial(struct.Struct(f"{inputs}f").pack_into, values.data, 0)
        self._shape = interface.inputs.described
        self._is_flat = self._shape == (inputs,) and interface.outputs.described == (outputs,)

    def step(self, observation: Any) -> Any:
        self.steps += 1
        if self._is_flat:
            kind = type(observation)
            try:
                if kind is tuple or kind is list:
                    self._pack(*observation)
                elif kind is np.ndarray and observation.shape == self._shape:
                    self._pack(*observation.tolist())
                else:
                    raise TypeError
                if self._advance():
                    return self._outputs.copy()
            except (struct.error, TypeError, OverflowError):
                pass  # The way below takes more forms, and explains what is wrong with the rest.
        self._inputs[:] = self._interface.inputs.flatten(observation)
        self._advance()
        return self._interface.outputs.unflatten(self._outputs.copy())

    def reset(self) -> None:
        self._state.fill(0)


class _LargeStepper:
    steps = 0

    def __init__(self, network: Networks, interface: Interface, gauges: NDArray[Any]) -> None:
        self._strips, self._interface, self._gauges = Strips.of(network, 0), interface, gauges

    def step(self, observation: Any) -> Any:
        self.steps += 1
        inputs = self._interface.inputs.flatten(observation)
        admit(self._gauges, len(inputs), inputs.view(SINGLE))
        outputs = self._strips.hold(inputs, 1)
        emit(self._gauges, len(outputs), outputs.view(SINGLE))
        return self._interface.outputs.unflatten(outputs)

    def reset(self) -> None:
        self._strips.reset()
