"""Scale inputs that are too large for weights of a few units, such as positions in pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError, require
from neatfields.shapes import LARGEST_UNSCALED, Interface, Scaling
from neatfields.tables import Tables, column_of, records_of

# A first generation may see little of an input's range, so that is taken to be at least this much
# of its size.
_LEAST_SPREAD = 1 / 8
_ENDS = ["lowest", "highest"]


def calibrated(interface: Interface, gauges: NDArray[Any]) -> Interface:
    """All cells of a channel share one scaling, so that a field stays the same everywhere."""
    gauges = gauges[: interface.inputs.size]
    offsets, scales = gauges["offset"].copy(), gauges["scale"].copy()
    for cells in interface.inputs.channels:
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
    carried = Scaling.carried(earlier.input_scaling, earlier.inputs, interface.inputs)
    return interface.scaled(carried or interface.input_scaling, interface.output_scaling)
