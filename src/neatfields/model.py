"""The network that users hold, with the genome it came from."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields import model_file
from neatfields.encodings.registry import StoredGenome, resized
from neatfields.errors import InputError
from neatfields.files import read_text, write_whole
from neatfields.model_file import Contents, TaskNote
from neatfields.network.form import Networks
from neatfields.network.gauges import gauges_for
from neatfields.network.prediction import predict
from neatfields.network.stepping import Stepper, stepper_for
from neatfields.network.trials import SETTLE_STEPS
from neatfields.shapes import ANY_ROWS, Interface, Shapes

CHAMPION = "best.json"


class Network:
    """An evolved network. Values go in and come out in the shapes `inputs` and `outputs`."""

    def __init__(
        self,
        developed: Networks,
        interface: Interface,
        genome: StoredGenome | Callable[[], StoredGenome] | None,
        task_note: TaskNote | None = None,
        gauges: NDArray[Any] | None = None,
    ) -> None:
        self.developed = developed
        self.interface = interface
        self.task_note = task_note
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

    @cached_property
    def neurons(self) -> int:
        """How many neurons can affect an output. Inputs and outputs are not counted."""
        first, end = self.developed.first_row.tolist()
        return int(end - first - self.developed.output_count)

    @cached_property
    def connections(self) -> int:
        """How many connections can affect an output. Biases are not counted."""
        first, end = self.developed.first_row.tolist()
        return int(self.developed.first_link[2 * end] - self.developed.first_link[2 * first])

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
        return Network(self.developed, self.interface, self._genome, self.task_note, self._gauges)

    def resized(self, inputs: Shapes | None = None, outputs: Shapes | None = None) -> "Network":
        """The same genome, developed for input and output fields of other heights and widths."""
        interface = self.interface.resized(
            self.inputs if inputs is None else inputs, self.outputs if outputs is None else outputs
        )
        encoding = resized(self.genome, self.interface, interface)
        developed = encoding.develop(encoding.founders, np.zeros(1, np.int64))
        return Network(developed, interface, encoding.stored(encoding.founders, 0))

    @property
    def contents(self) -> Contents:
        genome = self.genome if self._genome else None
        return Contents(self.developed.compact(), self.interface, genome, self.task_note)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network and its genome as JSON, which `load` reads."""
        write_whole(Path(path), model_file.encoded(self.contents), model_file.MOST_BYTES)

    def export(self, path: str | os.PathLike[str], to: str | None = None) -> None:
        """Write a file that runs without neatfields: "onnx", "c" or "python".

        If `to` is unset, the suffix decides: .onnx, .h or .py.
        """
        from neatfields.exports.formats import export

        export(self.contents, Path(path), to)

    def _repr_png_(self) -> bytes:
        from neatfields import pictures

        return pictures.network(self).png()

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, tuple(self.contents)

    def __repr__(self) -> str:
        return (
            f"Network(inputs={self.inputs}, outputs={self.outputs}, "
            f"neurons={self.neurons}, connections={self.connections})"
        )


def load(path: str | os.PathLike[str]) -> Network:
    """Read a model file, or a run folder's champion. It is data only: loading runs no code."""
    file = Path(path, CHAMPION) if Path(path).is_dir() else Path(path)
    return Network(*model_file.decoded(read_text(file, model_file.MOST_BYTES), file))
