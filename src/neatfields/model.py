"""The network that users hold, with the genome it came from, and its file."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.registry import StoredGenome, check_stored
from neatfields.errors import InputError
from neatfields.files import read_text, write_whole
from neatfields.network import file
from neatfields.network.form import Networks
from neatfields.network.gauges import gauges_for
from neatfields.network.prediction import predict
from neatfields.network.stepping import Stepper, stepper_for
from neatfields.network.trials import SETTLE_STEPS
from neatfields.shapes import ANY_ROWS, Interface, Scaling

FORMAT_VERSION = 1
MOST_FILE_BYTES = 256 * 2**20


class Network:
    """An evolved network. Values go in and come out in the shapes `inputs` and `outputs`."""

    def __init__(
        self,
        developed: Networks,
        interface: Interface,
        genome: StoredGenome | Callable[[], StoredGenome] | None,
        gauges: NDArray[Any] | None = None,
    ) -> None:
        self.developed = developed
        self.interface = interface
        self._steps_predicted = 0
        self._genome = genome
        self._gauges = gauges_for(interface) if gauges is None else gauges
        self._stepper: Stepper | None = None

    @property
    def genome(self) -> StoredGenome:
        if self._genome is None:
            raise InputError("this network has no genome, since it comes from a worker process")
        if callable(self._genome):
            self._genome = self._genome()
        return self._genome

    @property
    def inputs(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        return self.interface.inputs.described

    @property
    def outputs(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        return self.interface.outputs.described

    @property
    def neurons(self) -> int:
        """How many neurons can affect an output. Inputs and outputs are not counted."""
        return self.developed.most_rows - self.developed.output_count

    @property
    def connections(self) -> int:
        """How many connections can affect an output. Biases are not counted."""
        return int(self.developed.link_counts[0])

    @property
    def steps_taken(self) -> int:
        return self._steps_predicted + (self._stepper.steps if self._stepper else 0)

    def step(self, observation: Any) -> Any:
        """Advance one time step, keeping the state, and return the outputs."""
        if self._stepper is None:
            self._stepper = stepper_for(self.developed, self.interface, self._gauges)
            # Later calls go straight there: passing through here is a tenth of a small step.
            self.step = self._stepper.step  # type: ignore[method-assign]
        return self._stepper.step(observation)

    def reset(self) -> None:
        """Clear the state, as at the start of an episode."""
        if self._stepper:
            self._stepper.reset()

    def predict(self, rows: Any, settle: int = SETTLE_STEPS) -> Any:
        """The outputs for each row, held for `settle` steps from zero state. Keeps the state."""
        if not isinstance(settle, int | np.integer) or not 1 <= settle <= 10**6:
            raise InputError(f"settle cannot be {settle!r}: give 1 to 1,000,000 steps")
        inputs = self.interface.inputs.flatten(rows, ANY_ROWS)
        self._steps_predicted += len(inputs) * int(settle)
        gauges = self._gauges if len(self._gauges) else gauges_for(self.interface, watching=True)
        outputs = predict(self.developed, gauges, inputs, int(settle))
        return self.interface.outputs.unflatten(outputs)

    def copy(self) -> "Network":
        """The same network with a clear state of its own, as for playing against itself."""
        return Network(self.developed, self.interface, self._genome, self._gauges)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network and its genome as JSON, which `load` reads."""
        model = _Model(
            "neatfields-model",
            FORMAT_VERSION,
            self.inputs,
            self.outputs,
            self.interface.bias,
            file.stored(self.developed),
            self._genome and self.genome,
            self.interface.input_scaling,
            self.interface.output_scaling,
        )
        write_whole(Path(path), msgspec.json.encode(model) + b"\n")

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.developed.compact(), self.interface, self._genome and self.genome)

    def __repr__(self) -> str:
        return (
            f"Network(inputs={self.inputs}, outputs={self.outputs}, "
            f"neurons={self.neurons}, connections={self.connections})"
        )


class _Heading(msgspec.Struct):
    format: Literal["neatfields-model"]
    version: int


class _Model(_Heading, forbid_unknown_fields=True):
    inputs: tuple[int, ...] | dict[str, tuple[int, ...]]
    outputs: tuple[int, ...] | dict[str, tuple[int, ...]]
    bias: file.Weight
    network: file.StoredNetwork
    genome: StoredGenome | None
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None


def load(path: str | os.PathLike[str]) -> Network:
    """Read a saved network. The file is data only: loading it runs no code."""
    text = read_text(Path(path), MOST_FILE_BYTES)
    try:
        version = msgspec.json.decode(text, type=_Heading).version
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole neatfields model ({error}): give a file that "
            "`Network.save` wrote, such as a run's best.json"
        ) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this neatfields reads up to "
            f"{FORMAT_VERSION}: upgrade neatfields"
        )
    try:
        model = msgspec.json.decode(text, type=_Model)
        interface = Interface.of(model.inputs, model.outputs, model.bias)
        interface = interface.scaled(model.input_scaling, model.output_scaling)
        developed = file.restored(model.network, interface.inputs.size, interface.outputs.size)
        if model.genome:
            check_stored(model.genome)
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{path} is damaged ({error}): restore it or save it again") from None
    return Network(developed, interface, model.genome)
