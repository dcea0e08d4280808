"""HyperNEAT is NEAT on the pattern network, and a decoder."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.compiled.lanes import load
from neatfields.compiled.memory import tail
from neatfields.encodings.fields import file
from neatfields.encodings.fields.encoding import FieldEncoding
from neatfields.encodings.fields.genome import Genomes
from neatfields.encodings.hyperneat.substrate import substrate_for
from neatfields.network.activations import Activation
from neatfields.network.form import BIAS, Networks, state_segment
from neatfields.network.trials import SETTLE_STEPS, Phase, Trials
from neatfields.settings import ActivationName, Meaning, Settings
from neatfields.shapes import Interface

_NO_LINK_UP_TO = 0.2


class Decoder(Meaning):
    substrate: Literal["line", "sheets"] | None
    hidden_neurons: int | None
    hidden_sheets: tuple[tuple[int, int], ...]
    recurrent: bool
    recurrent_pattern: bool
    output_activation: ActivationName
    weight_limit: float


class StoredPattern(
    msgspec.Struct, tag_field="encoding", tag="hyperneat", forbid_unknown_fields=True
):
    pattern: file.StoredGenome
    recipe: Decoder


class HyperNeatEncoding(FieldEncoding):
    def __init__(
        self, interface: Interface, settings: Settings, seed: int, start: Sequence[StoredPattern]
    ) -> None:
        self._task_interface, self._weight_limit = interface, settings.weight_limit
        if settings.hidden_neurons is None:
            settings = msgspec.structs.replace(settings, hidden_neurons=interface.hidden_neurons)
        self._decoder = Decoder.of(settings)
        self._substrate = substrate = substrate_for(interface, settings)
        # On a line the outputs only copy the last neurons, which are the ones to apply it.
        outputs = (
            slice(-interface.outputs.size, None)
            if len(substrate.copied)
            else slice(interface.outputs.size)
        )
        substrate.activations[outputs] = Activation[settings.output_activation.upper()]
        steps = SETTLE_STEPS if settings.recurrent_pattern else 1
        self._queries = Trials([Phase(substrate.questions, steps)])
        self._bounds = np.searchsorted(
            substrate.segments, np.arange(2 * len(substrate.activations) + 1)
        )
        super().__init__(
            Interface.of(substrate.questions.shape[1], 1),
            msgspec.structs.replace(
                settings, recurrent=settings.recurrent_pattern, output_activation="tanh"
            ),
            seed,
            [genome.pattern for genome in start],
        )

    def link_bounds(self, genomes: Genomes) -> NDArray[np.int64]:
        return np.full(len(genomes.headers), len(self._substrate.sources))

    def develop(self, genomes: Genomes, indices: NDArray[np.int64]) -> Networks:
        substrate, interface, count = self._substrate, self._task_interface, len(indices)
        rows, links = len(substrate.activations), len(substrate.sources) + len(substrate.copied)
        networks = Networks.with_room(
            interface.inputs.size, interface.outputs.size, count, count * rows, count * links
        )
        networks.first_row[:] = rows * np.arange(count + 1)
        networks.activations.reshape(count, rows)[:] = substrate.activations
        answers = self._queries.responses(super().develop(genomes, indices))[:, 0, 0]
        answers = np.ascontiguousarray(answers)
        scale = self._weight_limit / (1 - _NO_LINK_UP_TO)
        _wire(
            answers,
            self._bounds,
            substrate.sources,
            substrate.copied,
            scale,
            interface.bias,
            networks,
        )
        return networks

    def neuron_grids(self) -> list[list[NDArray[np.int64]]]:
        first, grids = self._task_interface.outputs.size, []
        for height, width in () if len(self._substrate.copied) else self._decoder.hidden_sheets:
            grids.append([first + np.arange(height * width).reshape(height, width)])
            first += height * width
        return grids

    def stored(self, genomes: Genomes, index: int) -> StoredPattern:
        return StoredPattern(super().stored(genomes, index), self._decoder)


@kernel
def _wire(
    answers: NDArray[np.float32],
    bounds: NDArray[np.int64],
    sources: NDArray[np.int64],
    copied: NDArray[np.int64],
    scale: float,
    bias: float,
    networks: Networks,
) -> None:
    """Turn the pattern network's answers into links. The weak ones make none."""
    size, weakest = 0, np.float32(_NO_LINK_UP_TO)
    for index in range(len(answers)):
        first_row, weights = networks.first_row[index], answers[index]
        for query in range(len(sources)):
            answer = weights[query]
            weights[query] = (answer - min(max(answer, -weakest), weakest)) * np.float32(scale)
        for segment in range(len(bounds) - 1):
            row, first = segment // 2, bounds[segment]
            if row < len(copied) and segment == state_segment(row):
                networks.sources[size], networks.weights[size] = copied[row], 1.0
                size += 1
            if first < bounds[segment + 1] and sources[first] == BIAS:
                networks.biases[first_row + row] = weights[first] * bias
                first += 1
            for query in range(first, bounds[segment + 1]):
                weight = load(weights, query)
                tail(networks.sources, size)[0] = load(sources, query)
                tail(networks.weights, size)[0] = weight
                size += weight != 0
            networks.first_link[2 * first_row + segment + 1] = size
