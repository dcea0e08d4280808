"""Lateral connections from every other element of a field (section 2.4, design pattern 5).

Written out, one such gene on 11x11 is 14,520 links. The same sums take far fewer through relays,
linear neurons that are read in the step in which they are computed. A uniform connection needs one
relay, the field's total. A Gaussian is a blur along the rows, then one along the columns. Both
include a cell's own value, which one more link takes out again.
"""

import math
from typing import Any

from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import uniform
from neatfields.encodings.fields.dehomogenisation import focal_factor, random_factor
from neatfields.encodings.fields.genome import Genome, Reach, area
from neatfields.encodings.fields.projection import Ends
from neatfields.encodings.fields.rules import Rules
from neatfields.network.form import add_link, new_slot, state_segment

_SHARPNESS = 5.0


@inlined
def choose_lateral_reach(genome: Genome, rules: Rules) -> int:
    draw = uniform(genome.header)
    if draw >= rules.all_to_all_chance:
        return Reach.LATERAL.value
    return Reach.UNIFORM.value if 2 * draw < rules.all_to_all_chance else Reach.GAUSSIAN.value


@inlined
def relay_count(gene: Record, field: Record) -> int:
    return (area(field) > 1) * (1 if gene.reach == Reach.UNIFORM.value else area(field))


@inlined
def relayed_link_count(gene: Record, field: Record) -> int:
    per_cell = 3 if gene.reach == Reach.UNIFORM.value else field.height + field.width + 1
    return area(field) * per_cell


@kernel
def relay_all(
    gene: Record,
    field: Record,
    ends: Ends,
    relay_row: int,
    output_count: int,
    links: NDArray[Any],
    count: int,
) -> int:
    """Add a gene's links after the first `count`. Returns the new count."""
    if area(field) == 1:
        return count
    relay = relay_row - output_count
    # exp(-k d^2) is built up along an axis from its ratios, which spares a call for each link.
    falloff = math.exp(-_SHARPNESS / max(field.height, field.width) ** 2)
    for cell in range(area(field)):
        y, x = divmod(cell, field.width)
        weight = gene.weight * random_factor(gene, y, x)
        weight *= focal_factor(gene.focus_y, y, field.height) * focal_factor(
            gene.focus_x, x, field.width
        )
        segment, own = (
            ends.segment + cell * ends.segment_step,
            ends.source + cell * ends.source_step,
        )
        if gene.reach == Reach.UNIFORM.value:
            count = add_link(links, count, state_segment(relay_row), own, 1.0)
            count = add_link(links, count, segment, new_slot(relay), weight)
        else:
            along_row = state_segment(relay_row + cell)
            count = _blur(
                links, count, along_row, own, ends.source_step, x, field.width, 1.0, falloff
            )
            step = new_slot(field.width) - new_slot(0)
            count = _blur(
                links,
                count,
                segment,
                new_slot(relay + cell),
                step,
                y,
                field.height,
                weight,
                falloff,
            )
        count = add_link(links, count, segment, own, -weight)
    return count


@kernel
def _blur(
    links: NDArray[Any],
    count: int,
    segment: int,
    centre: int,
    step: int,
    position: int,
    size: int,
    weight: float,
    falloff: float,
) -> int:
    count = add_link(links, count, segment, centre, weight)
    ratio = falloff
    for distance in range(1, max(position + 1, size - position)):
        weight, ratio = weight * ratio, ratio * falloff * falloff
        if distance <= position:
            count = add_link(links, count, segment, centre - distance * step, weight)
        if position + distance < size:
            count = add_link(links, count, segment, centre + distance * step, weight)
    return count
