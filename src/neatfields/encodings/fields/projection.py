"""The links that one connection gene stands for (sections 2.2, 2.3.3 and 2.4).

Every reach is worked out one axis at a time, as a list of taps: pairs of a target position and a
source position, with a factor. The links are then all combinations of a tap on each axis.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.memory import tail, wide
from neatfields.encodings.fields.dehomogenisation import focal_factor, patch_start, random_factor
from neatfields.encodings.fields.genome import Reach, area
from neatfields.encodings.fields.patterns import PATTERN_SIDE, PATTERNS
from neatfields.network.form import add_link

TAP = np.dtype(
    [
        ("target", np.int32),
        ("source", np.int32),
        ("position", np.int32),  # Where its dehomogenisation is read.
        ("pattern_place", np.int32),
        ("factor", np.float64),
    ]
)

_NEIGHBOURS = ((-1, 0), (0, -1), (0, 1), (1, 0))


class Ends(NamedTuple):
    """Where a gene's links go: those of cell 0, and the steps from one cell to the next."""

    segment: int
    segment_step: int
    source: int
    source_step: int


@inlined
def link_count(gene: Record, source: Record, target: Record) -> int:
    """At least as many as `project` adds. Links that fall off the source are counted."""
    if gene.reach == Reach.LATERAL.value:
        count: int = 4 * area(target) - 2 * (target.height + target.width)
        return count
    down = _tap_count(source.height, target.height, gene.extent_y, gene.halvings, gene.patch_y)
    return down * _tap_count(source.width, target.width, gene.extent_x, gene.halvings, gene.patch_x)


@inlined
def _tap_count(sources: int, targets: int, extent: int, halvings: int, patch: int) -> int:
    size = max(sources, targets)
    if extent == 0:
        return patch_start(size, halvings, patch + 1) - patch_start(size, halvings, patch)
    # Each target's tiles overhang the sources that it reads by at most two extents.
    return size + 2 * extent * targets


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
    varies = gene.pattern != 0 or gene.random_key != 0
    for side in range(4 if lateral else 1):
        down, right = _NEIGHBOURS[side] if lateral else (wide(gene.offset_y), wide(gene.offset_x))
        vertical = wide(gene.extent_y), wide(gene.focus_y), wide(gene.patch_y)
        horizontal = wide(gene.extent_x), wide(gene.focus_x), wide(gene.patch_x)
        rows = _tap_axis(taps, 0, source.height, target.height, down, gene.halvings, vertical)
        end = _tap_axis(taps, rows, source.width, target.width, right, gene.halvings, horizontal)
        for row in range(rows):
            y = taps[row]
            first_segment = ends.segment + y.target * target.width * ends.segment_step
            first_source = ends.source + y.source * source.width * ends.source_step
            row_weight = weight * y.factor
            for column in range(rows, end):
                x = tail(taps, column)[0]
                scaled = row_weight * x.factor
                if varies:
                    scaled *= PATTERNS[gene.pattern, y.pattern_place, x.pattern_place]
                    scaled *= random_factor(gene, y.position, x.position)
                segment = first_segment + x.target * ends.segment_step
                count = add_link(
                    links, count, segment, first_source + x.source * ends.source_step, scaled
                )
    return count


@kernel
def _tap_axis(
    taps: NDArray[Any],
    count: int,
    sources: int,
    targets: int,
    offset: int,
    halvings: int,
    shape: tuple[int, int, int],
) -> int:
    """Spread a smaller source over adjacent targets, and average a larger one (Fig. 5).

    A target reads tiles that cover its sources without overlap (Fig. 10). A tile is a feature
    detector, or just one cell.
    """
    extent, focus, patch = shape
    span, size = 2 * extent + 1, max(sources, targets)
    low, high = patch_start(size, halvings, patch), patch_start(size, halvings, patch + 1)
    for target in range(targets):
        first, read, tiles = target, 1, 1
        if sources != targets:
            first = target * sources // targets
            read = max(1, (target + 1) * sources // targets - first)
            tiles = (read + span - 1) // span
            first += (read - 1 - (tiles - 1) * span) // 2
        for tile in range(tiles):
            centre = first + tile * span
            # On the larger field, or a focus would do nothing when pooling into one cell.
            position = centre if sources > targets else target
            if not low <= position < high:
                continue
            factor = focal_factor(focus, position, size) / read
            for step in range(-extent, extent + 1):
                # An offset counts in whole groups of sources, so that two offsets never overlap.
                source = centre + step + offset * read
                if 0 <= source < sources:
                    tap = taps[count]
                    tap.target, tap.source, tap.position = target, source, position
                    tap.pattern_place, tap.factor = step + PATTERN_SIDE // 2, factor
                    count += 1
    return count
