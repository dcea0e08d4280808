"""Counter-based random numbers: each draw is a pure function of a key and a position.

Stored genomes depend on these exact values, so they never change.
"""

import math
from enum import IntEnum
from typing import TypeAlias

import numpy as np

from neatfields.compiled.jit import Record, inlined

# A record whose int64 field `position` moves on with every draw.
Stream: TypeAlias = Record
STREAM = np.dtype([("position", np.int64)])


class Purpose(IntEnum):
    """Keeps apart the streams that one seed starts."""

    BREEDING = 1
    SELECTION = 2
    TASK = 3


@inlined
def scramble(value: int) -> int:
    """The SplitMix64 finaliser (Steele, Lea and Flood 2014)."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def combine(key: int, value: int) -> int:
    """A new key from a key and any integer."""
    return scramble(scramble(key) + value + 0x1E3779B97F4A7C15)


@inlined
def fraction(key: int) -> float:
    """A scrambled key as a number in [0, 1)."""
    return (key & (2**53 - 1)) * 2.0**-53


@inlined
def start(stream: Stream, seed: int, purpose: Purpose, generation: int, individual: int) -> None:
    stream.position = combine(combine(combine(seed, purpose.value), generation), individual)


@inlined
def uniform(stream: Stream) -> float:
    """In [0, 1)."""
    stream.position += 0x1E3779B97F4A7C15
    return fraction(scramble(stream.position))


@inlined
def chance(stream: Stream, probability: float) -> bool:
    return uniform(stream) < probability


@inlined
def below(stream: Stream, count: int) -> int:
    """One of 0 to `count` - 1."""
    return int(uniform(stream) * count)


@inlined
def between(stream: Stream, one: int, other: int) -> int:
    """A whole number from one bound to the other, both included, in either order."""
    return min(one, other) + below(stream, abs(one - other) + 1)


@inlined
def signed(stream: Stream) -> float:
    """In [-1, 1)."""
    return 2.0 * uniform(stream) - 1.0


@inlined
def normal(stream: Stream) -> float:
    """A standard normal number, by Marsaglia's polar method."""
    while True:
        x, y = signed(stream), signed(stream)
        radius = x * x + y * y
        if 0.0 < radius < 1.0:
            return x * math.sqrt(-2.0 * math.log(radius) / radius)
