"""Where a HyperNEAT network's neurons lie, and so what its pattern network is asked."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError
from neatfields.network.activations import Activation
from neatfields.network.form import BIAS
from neatfields.settings import Settings
from neatfields.shapes import Interface, Ports

MOST_QUERIES = 10_000_000


class Substrate(NamedTuple):
    """Every link that a network may have, sorted by segment. A bias is the first in its own."""

    questions: NDArray[np.float32]  # (links, inputs of the pattern network)
    segments: NDArray[np.int64]  # (links,)
    sources: NDArray[np.int64]  # (links,)
    activations: NDArray[np.float32]  # (rows,)
    copied: NDArray[np.int64]  # The state slot that each output merely copies. May be empty.


class _Sheet(NamedTuple):
    """Cells as sources and as targets."""

    places: NDArray[np.float64]  # (cells, coordinates)
    sources: NDArray[np.int64]
    rows: NDArray[np.int64]
    in_state: bool


def substrate_for(interface: Interface, settings: Settings) -> Substrate:
    has_fields = any(
        grid[0] * grid[1] > 1 for grid in interface.inputs.grids + interface.outputs.grids
    )
    on_sheets = has_fields or len(settings.hidden_sheets) > 0
    if (settings.substrate or ("sheets" if on_sheets else "line")) == "sheets":
        return _sheets(interface, settings.hidden_sheets)
    return _line(interface, settings.hidden_neurons or 0, settings.recurrent)


def _line(interface: Interface, hidden: int, recurrent: bool) -> Substrate:
    """Inden et al. 2012, section 5. The bias, the inputs and the neurons are numbered in a row."""
    inputs, outputs = interface.inputs.size, interface.outputs.size
    count = outputs + hidden
    _require_few((1 + inputs + count) * count)
    numbers = np.linspace(-1, 1, 1 + inputs + count)[:, None]
    # The outputs have the first numbers, but without cycles they must be computed last.
    neurons = np.arange(count)[::-1]
    outside = _Sheet(numbers[: 1 + inputs], np.append(BIAS, np.arange(inputs)), neurons[:0], False)
    inside = _Sheet(numbers[1 + inputs :], 2 * neurons + (not recurrent), outputs + neurons, True)
    questions, segments, sources = _join([(outside, inside), (inside, inside)])
    allowed = recurrent | (segments % 2 == 0) | (sources // 2 < segments // 2 - outputs)
    activations = np.repeat(np.float32([Activation.IDENTITY, Activation.TANH]), [outputs, count])  # type: ignore[arg-type]
    copied = 2 * neurons[:outputs] + 1
    return Substrate(questions[allowed], segments[allowed], sources[allowed], activations, copied)


def _sheets(interface: Interface, hidden: tuple[tuple[int, int], ...]) -> Substrate:
    """Gauci and Stanley 2007. Each layer feeds the next within one step."""
    outputs = interface.outputs.size
    sizes = [interface.inputs.size, *map(math.prod, hidden), outputs]
    _require_few(sum((1 + below) * above for below, above in itertools.pairwise(sizes)))
    layers = [_port_sheets(interface.inputs)]
    for shape, first in zip(hidden, np.cumsum([0, *sizes[1:]]), strict=False):
        neurons = first + np.arange(math.prod(shape))
        layers.append([_Sheet(_grid(*shape), 2 * neurons + 1, outputs + neurons, True)])
    layers.append(_port_sheets(interface.outputs))

    # A third coordinate tells the sheets apart. The bias is a sheet of one cell, and comes first.
    depths = iter(np.linspace(-1, 1, 1 + sum(map(len, layers))))
    bias = _Sheet(_grid(1, 1), np.array([BIAS]), np.array([0]), False)
    (bias,), *layers = [
        [_at_depth(sheet, next(depths)) for sheet in layer] for layer in [[bias], *layers]
    ]
    questions, segments, sources = _join(
        [
            pair
            for below, above in itertools.pairwise(layers)
            for pair in itertools.product([bias, *below], above)
        ]
    )
    y1, x1, z1, y2, x2, z2 = questions.T
    columns = [x1, y1, x2, y2, x1 - x2, y1 - y2, z1] + [z2] * (sum(map(len, layers[1:])) > 1)
    activations = np.full(sum(sizes[1:]), Activation.TANH, np.float32)
    return Substrate(
        np.column_stack(columns), segments, sources, activations, np.zeros(0, np.int64)
    )


def _port_sheets(ports: Ports) -> list[_Sheet]:
    """A sheet for each channel of a field. A plain count lies along one sheet of height 1."""
    sheets, first = [], 0
    for shape, grid in zip(ports.shapes, ports.grids, strict=True):
        height, width, channels = (1, shape[0], 1) if len(shape) == 1 else grid
        for channel in range(channels):
            cells = first + channel + channels * np.arange(height * width)
            sheets.append(_Sheet(_grid(height, width), cells, cells, False))
        first += math.prod(shape)
    return sheets


def _grid(height: int, width: int) -> NDArray[np.float64]:
    axes = [np.linspace(-1, 1, size) if size > 1 else np.zeros(1) for size in (height, width)]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)


def _at_depth(sheet: _Sheet, depth: float) -> _Sheet:
    return sheet._replace(places=np.column_stack([sheet.places, np.full(len(sheet.places), depth)]))


def _join(pairs: list[tuple[_Sheet, _Sheet]]) -> tuple[NDArray[Any], ...]:
    """All links from each first sheet to its second: their ends' places, segments and sources."""
    parts = []
    for source, target in pairs:
        targets, sources = np.indices((len(target.rows), len(source.sources))).reshape(2, -1)
        places = np.hstack([source.places[sources], target.places[targets]]).astype(np.float32)
        parts.append((places, 2 * target.rows[targets] + source.in_state, source.sources[sources]))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = columns[1].argsort(kind="stable")
    return tuple(column[order] for column in columns)


def _require_few(queries: int) -> None:
    if queries > MOST_QUERIES:
        raise InputError(
            f"the substrate has {queries:,} possible connections, and the limit is "
            f"{MOST_QUERIES:,}: use smaller fields, or a NEATfields preset"
        )
