"""Scale inputs that are too large for weights of a few units, such as positions in pixels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError, require
from neatfields.shapes import LARGEST_UNSCALED, Interface, Ports, Scaling
from neatfields.tables import Tables, column_of, records_of

# A first generation may see little of an input's range, so that is taken to be at least this much
# of its size.
_LEAST_SPREAD = 1 / 8
_ENDS = ["lowest", "highest"]


def calibrated(interface: Interface, gauges: NDArray[Any]) -> Interface:
    """All cells of a channel share one scaling, so that a field stays the same everywhere."""
    gauges = gauges[: interface.inputs.size]
    offsets, scales = gauges["offset"].copy(), gauges["scale"].copy()
    for cells in _channels(interface.inputs):
        low, high = float(gauges["lowest"][cells].min()), float(gauges["highest"][cells].max())
        seen = (np.array([[low], [high]]) - offsets[cells]) / scales[cells]
        if low <= high and abs(seen).max() > LARGEST_UNSCALED:
            offset = 0.0 if low == 0 and len(cells) > 1 else (low + high) / 2
            offsets[cells] = offset
            scales[cells] = max(high - offset, _LEAST_SPREAD * max(abs(low), abs(high)))
    return interface.scaled(Scaling.of(offsets, scales), interface.output_scaling)


def ranges_seen(gauges: NDArray[Any]) -> Tables:
    return {"ranges": {end: column_of(np.nan_to_num(gauges[end])) for end in _ENDS}}


def restore_ranges(tables: Tables, gauges: NDArray[Any]) -> None:
    seen = records_of(tables, "ranges", gauges.dtype, _ENDS)
    require(len(seen) == len(gauges), "the inputs' ranges are cut off")
    gauges[_ENDS] = seen[_ENDS]


def inherited(interface: Interface, champions: Sequence[Interface]) -> Interface:
    """A champion's weights suit the scaling that it was evolved with."""
    scaled = {_scaled_like(interface, earlier) for earlier in champions}
    if len(scaled) > 1:
        raise InputError(
            "the champions to start from scale their inputs differently: start from one of them"
        )
    return scaled.pop() if scaled else interface


def _scaled_like(interface: Interface, earlier: Interface) -> Interface:
    if earlier.input_scaling is None:
        return interface
    if earlier.inputs.size == interface.inputs.size:
        return interface.scaled(earlier.input_scaling, interface.output_scaling)
    offsets, scales = np.zeros(interface.inputs.size), np.ones(interface.inputs.size)
    for cells, old in zip(_channels(interface.inputs), _channels(earlier.inputs), strict=False):
        offsets[cells] = earlier.input_scaling.offsets[old[0]]
        scales[cells] = earlier.input_scaling.scales[old[0]]
    return interface.scaled(Scaling.of(offsets, scales), interface.output_scaling)


def _channels(ports: Ports) -> list[NDArray[np.int64]]:
    channels, first = [], 0
    for grid in ports.grids:
        channels += list((first + np.arange(math.prod(grid))).reshape(-1, grid[2]).T)
        first += math.prod(grid)
    return channels
