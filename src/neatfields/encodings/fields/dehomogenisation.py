"""Weights that vary over a field (section 2.3.4): focal areas, random factors, and our patches."""

import math

from neatfields.compiled.jit import Record, inlined
from neatfields.compiled.random import between, combine, fraction
from neatfields.encodings.fields.choices import choose_connection
from neatfields.encodings.fields.genome import Genome

_FOCUS_SCALE = 127  # A gene's eight bits stand for -1 to 1.
_HOMOGENEOUS_BELOW = 0.15
_SHARPNESS = 5.0


@inlined
def refocus(genome: Genome) -> bool:
    connection = choose_connection(genome)
    connection.focus_y = between(genome.header, -_FOCUS_SCALE, _FOCUS_SCALE)
    connection.focus_x = between(genome.header, -_FOCUS_SCALE, _FOCUS_SCALE)
    return True


@inlined
def focal_factor(focus: int, position: int, size: int) -> float:
    """A weight's factor at one position on one axis."""
    if abs(focus) < _HOMOGENEOUS_BELOW * _FOCUS_SCALE:
        return 1.0
    excess = abs(focus) / _FOCUS_SCALE - _HOMOGENEOUS_BELOW
    centre = 0.5 + (excess if focus > 0 else -excess) / (2 * (1 - _HOMOGENEOUS_BELOW))
    distance = (position + 0.5) / size - centre
    return math.exp(-_SHARPNESS * distance * distance)


@inlined
def random_factor(connection: Record, y: int, x: int) -> float:
    """A weight's factor in [-1, 1): the gene's key points into data that never changes."""
    if connection.random_key == 0:
        return 1.0
    return 2.0 * fraction(combine(connection.random_key, (y << 32) + x)) - 1.0


@inlined
def patch_start(size: int, halvings: int, patch: int) -> int:
    """The first position of a patch on one axis. Halving a patch never moves its bounds."""
    return (patch * size + (1 << halvings) // 2) >> halvings
