"""Local feature detectors on global connections (section 2.4, design patterns 1 to 4)."""

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import below, chance, uniform
from neatfields.encodings.fields.choices import NOTHING, add_random_connection
from neatfields.encodings.fields.element import choose_by_state
from neatfields.encodings.fields.genome import Genome, Reach, joined
from neatfields.encodings.fields.rules import Rules


@kernel
def _choose_extent(genome: Genome, rules: Rules) -> int:
    draw, extent = uniform(genome.header), 0
    while extent < 3 and draw >= rules.cumulative_extents[extent]:
        extent += 1
    return extent


@kernel
def choose_offset(genome: Genome, rules: Rules) -> tuple[int, int]:
    """The offset of a single connection (design pattern 3)."""
    if not rules.offsets:
        return 0, 0
    down, right = _choose_extent(genome, rules), _choose_extent(genome, rules)
    return (
        -down if chance(genome.header, 0.5) else down,
        -right if chance(genome.header, 0.5) else right,
    )


@kernel
def equip(genome: Genome, gene: Record, rules: Rules) -> bool:
    """Give a global connection a pattern (1 and 2), or siblings at all offsets up to some (4)."""
    if rules.pattern_count == 0 and not rules.offset_sets:
        return False
    height, width = _choose_extent(genome, rules), _choose_extent(genome, rules)
    if rules.pattern_count:
        pattern = rules.patterns[below(genome.header, rules.pattern_count)]
        changed: bool = pattern != gene.pattern or height != gene.extent_y or width != gene.extent_x
        gene.pattern, gene.extent_y, gene.extent_x = pattern, height, width
        return changed
    changed = False
    for down in range(-height, height + 1):
        for right in range(-width, width + 1):
            if not joined(genome, gene.source, gene.target, Reach.GLOBAL.value, down, right):
                sibling = add_random_connection(genome, gene.source, gene.target, rules)
                sibling.offset_y, sibling.offset_x, changed = down, right, True
    return changed


@inlined
def redraw_detector(genome: Genome, rules: Rules) -> bool:
    index = choose_by_state(genome, True, True)
    if index == NOTHING:
        return False
    gene = genome.connections[index]
    if not rules.offsets:
        return equip(genome, gene, rules)
    down, right = choose_offset(genome, rules)
    if joined(genome, gene.source, gene.target, Reach.GLOBAL.value, down, right):
        return False
    gene.offset_y, gene.offset_x = down, right
    return True
