"""The NEON genome, and the unchanging data stream from which its genes read their operations."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined
from neatfields.compiled.random import combine, fraction
from neatfields.encodings.fields.genome import Genomes

MOST_OPERATIONS = 100_000

# Genes are sorted by time. The earliest has no operations: it gives the inputs and outputs their
# tags, and is never mutated, since that would rename everything.
GENE = np.dtype([("id", np.int64), ("key", np.int64), ("volume", np.int32), ("time", np.int32)])

SPAN = np.dtype(
    [
        ("first", np.int64),
        ("count", np.int64),
        ("volume", np.int64),  # Of all its genes together.
        ("embryo", np.int64),  # Which of the run's embryos its earliest gene gives.
        ("inherited", np.int64),  # How many genes the parent's phenotype stands for. May be 0.
        ("operator", np.int64),
        ("position", np.int64),  # Makes the span the random stream of its mutation.
    ]
)


class Programs(NamedTuple):
    """A population. Its phenotypes are NEAT genomes, whose ids are the tags."""

    spans: NDArray[Any]
    genes: NDArray[Any]
    phenotypes: Genomes


class Operator(IntEnum):
    # Developmental operations. An insertion is named for the operation that its gene reads.
    CONNECT = 0
    SELF_CONNECT = 1
    SPLIT = 2
    TOGGLE = 3
    ENABLE = 4
    SET_WEIGHTS = 5
    PERTURB_WEIGHTS = 6
    # The other mutations.
    KEY_SUBSTITUTION = 7
    GENE_DELETION = 8
    VOLUME_INCREASE = 9
    VOLUME_DECREASE = 10
    NONE = 11
    FOUNDING = 12


@inlined
def datum(key: int, operation: int, word: int) -> int:
    """The data stream. Word 0 of an operation decides its kind, and the others are parameters."""
    return combine(combine(key, operation), word)


@inlined
def kind_of(key: int, operation: int, recipe: Record) -> int:
    draw, kind = fraction(datum(key, operation, 0)), Operator.PERTURB_WEIGHTS.value
    while kind > 0 and draw < recipe.cumulative_operations[kind - 1]:
        kind -= 1
    return kind
