"""The network that users hold, with the genome it came from, and its file."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from neatfields.compiled.lanes import lane_array
from neatfields.encodings.registry import StoredGenome, check_stored
from neatfields.errors import InputError
from neatfields.files import read_text, write_whole
from neatfields.network import file, runtime
from neatfields.network.form import Networks
from neatfields.network.strips import ROWS_WORTH_STRIPS, Strips
from neatfields.network.trials import SETTLE_STEPS, Phase, Trials
from neatfields.shapes import Interface

FORMAT_VERSION = 1
MOST_FILE_BYTES = 256 * 2**20

_PREDICTED_AT_ONCE = 4096
_PREDICTION_LANES = 32


class Network:
    """An evolved network. Values go in and come out in the shapes `inputs` and `outputs`."""

    def __init__(self, developed: Networks, interface: Interface, genome: StoredGenome) -> None:
        self.developed = developed
        self.interface = interface
        self.genome = genome
        self._state = lane_array(2 * self.neurons, 1)

    @property
    def inputs(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        return self.interface.inputs.described

    @property
    def outputs(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        return self.interface.outputs.described

    @property
    def neurons(self) -> int:
        """How many neurons can affect an output. Inputs and outputs are not counted."""
        return int(self.developed.first_row[1]) - self.developed.output_count

    @property
    def connections(self) -> int:
        """How many connections can affect an output. Biases are not counted."""
        return int(self.developed.link_counts[0])

    def step(self, observation: Any) -> Any:
        """Advance one time step, keeping the state, and return the outputs."""
        inputs = self.interface.inputs.flatten(observation)
        if self._strips:
            return self.interface.outputs.unflatten(self._strips.hold(inputs, 1))
        lanes = self._state.dtype
        outputs = np.empty(self.developed.output_count, np.float32)
        runtime.step(self.developed, 0, inputs.view(lanes), self._state, outputs.view(lanes))
        return self.interface.outputs.unflatten(outputs)

    def reset(self) -> None:
        """Clear the state, as at the start of an episode."""
        self._state["lanes"] = 0
        if self._strips:
            self._strips.reset()

    def predict(self, rows: Any, settle: int = SETTLE_STEPS) -> Any:
        """The outputs for each row, held for `settle` steps from zero state. Keeps the state."""
        if not isinstance(settle, int | np.integer) or not 1 <= settle <= 10**6:
            raise InputError(f"settle cannot be {settle!r}: give 1 to 1,000,000 steps")
        inputs = self.interface.inputs.flatten(rows, batched=True)
        outputs = np.empty((len(inputs), self.developed.output_count), np.float32)
        for first in range(0, len(inputs), _PREDICTED_AT_ONCE):
            part = slice(first, first + _PREDICTED_AT_ONCE)
            outputs[part] = (
                Trials([Phase(inputs[part], settle)], _PREDICTION_LANES)
                .responses(self.developed)[0, 0]
                .T
            )
        return self.interface.outputs.unflatten(outputs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network and its genome as JSON, which `load` reads."""
        model = _Model(
            "neatfields-model",
            FORMAT_VERSION,
            self.inputs,
            self.outputs,
            self.interface.bias,
            file.stored(self.developed),
            self.genome,
        )
        write_whole(Path(path), msgspec.json.encode(model) + b"\n")

    @cached_property
    def _strips(self) -> Strips | None:
        return (
            Strips.of(self.developed, 0) if self.developed.most_rows >= ROWS_WORTH_STRIPS else None
        )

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
    genome: StoredGenome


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
        developed = file.restored(model.network, interface.inputs.size, interface.outputs.size)
        check_stored(model.genome)
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{path} is damaged ({error}): restore it or save it again") from None
    return Network(developed, interface, model.genome)
