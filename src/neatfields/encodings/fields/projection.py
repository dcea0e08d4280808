"""The links that one connection gene stands for (sections 2.2 and 2.3.3).

Every reach is worked out one axis at a time, as a list of taps: pairs of a target position and a
source position, with a factor. The links are then all combinations of a tap on each axis.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.encodings.fields.dehomogenisation import focal_factor, random_factor
from neatfields.encodings.fields.genome import Reach, area
from neatfields.network.form import add_link

TAP = np.dtype(
    [("target", np.int32), ("source", np.int32), ("position", np.int32), ("factor", np.float32)]
)


class Ends(NamedTuple):
    """Where a gene's links go: those of cell 0, and the steps from one cell to the next."""

    segment: int
    segment_step: int
    source: int
    source_step: int


@inlined
def link_count(connection: Record, source: Record, target: Record) -> int:
    if connection.reach == Reach.LATERAL.value:
        count: int = 4 * area(target) - 2 * (target.height + target.width)
        return count
    count = max(source.height, target.height) * max(source.width, target.width)
    return count


@kernel
def project(
    gene: Record,
    weight: float,
    source: Record,
    target: Record,
    ends: Ends,
    taps: NDArray[Any],
    links: NDArray[Any],
    count: int,
) -> int:
    """Add a gene's links after the first `count`. Returns the new count."""
    lateral = gene.reach == Reach.LATERAL.value
    for side in range(4 if lateral else 1):
        down, right = _NEIGHBOURS[side] if lateral else (0, 0)
        rows = _tap_axis(taps, 0, source.height, target.height, down, gene.focus_y)
        end = _tap_axis(taps, rows, source.width, target.width, right, gene.focus_x)
        for row in range(rows):
            y = taps[row]
            segment = ends.segment + y.target * target.width * ends.segment_step
            slot = ends.source + y.source * source.width * ends.source_step
            for column in range(rows, end):
                x = taps[column]
                scaled = weight * y.factor * x.factor
                if gene.random_factors:
                    scaled *= random_factor(gene, y.position, x.position)
                link_segment = segment + x.target * ends.segment_step
                count = add_link(
                    links, count, link_segment, slot + x.source * ends.source_step, scaled
                )
    return count


_NEIGHBOURS = ((-1, 0), (0, -1), (0, 1), (1, 0))


@kernel
def _tap_axis(
    taps: NDArray[Any], count: int, sources: int, targets: int, offset: int, focus: int
) -> int:
    """Spread a smaller source over adjacent targets, and average a larger one (Fig. 5)."""
    for target in range(targets):
        first = target * sources // targets
        read = max(1, (target + 1) * sources // targets - first)
        for source in range(first, first + read):
            if 0 <= source + offset < sources:
                tap = taps[count]
                tap.target, tap.source = target, source + offset
                # On the larger field, or a focus would do nothing when pooling into one cell.
                tap.position = source if sources > targets else target
                tap.factor = focal_factor(focus, tap.position, max(sources, targets)) / read
                count += 1
    return count
