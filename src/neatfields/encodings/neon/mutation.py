"""Mutations of a program: insertion, key substitution, deletion and changes of volume."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.memory import copy_items, tail
from neatfields.compiled.random import Purpose, below, chance, start, uniform
from neatfields.compiled.records import Box
from neatfields.encodings.neon.program import MOST_OPERATIONS, Operator, kind_of

# A first gene's key is drawn until it begins with a perturbation, unless those are switched off.
_FOUNDING_TRIES = 1000


@kernel
def mutate(
    parent_spans: NDArray[Any],
    parent_genes: NDArray[Any],
    parents: NDArray[np.int64],
    unchanged: NDArray[np.bool_],
    founding: bool,
    seed: int,
    generation: int,
    first_id: int,
    recipe_box: Box,
    spans: NDArray[Any],
    all_genes: NDArray[Any],
) -> None:
    """`all_genes` has room for each parent's genes and one more."""
    recipe, first = recipe_box[0], 0
    for index in range(len(parents)):
        parent = spans[index] = parent_spans[parents[index]]
        span, genes = spans[index], tail(all_genes, first)
        copy_items(genes, tail(parent_genes, parent.first), parent.count)
        span.first, span.inherited, span.operator = first, parent.count, Operator.NONE.value
        start(span, seed, Purpose.BREEDING, generation, index)
        if founding:
            volume = 1 if unchanged[index] else recipe.first_volume
            _found(span, genes, first_id + index, volume, recipe)
        elif not unchanged[index] and not _alter(span, genes, recipe):
            _insert(span, genes, first_id + index, recipe)
        first += span.count


@inlined
def _new_key(span: Record) -> int:
    # 53 bits, which any reader of JSON keeps whole.
    return int(uniform(span) * 2**53)


@kernel
def _insert(span: Record, genes: NDArray[Any], gene_id: int, recipe: Record) -> None:
    if span.volume >= MOST_OPERATIONS:
        return
    place, time = span.count, genes[span.count - 1].time + 1
    if span.count > 1 and chance(span, recipe.insert_within_chance):
        place, span.inherited = 1 + below(span, span.count - 1), 0
        time = genes[place].time
        for later in range(span.count, place, -1):
            genes[later] = genes[later - 1]
            genes[later].time += 1
    gene = genes[place]
    gene.id, gene.key, gene.volume, gene.time = gene_id, _new_key(span), 1, time
    span.count, span.volume = span.count + 1, span.volume + 1
    span.operator = kind_of(gene.key, 0, recipe)


@inlined
def _found(span: Record, genes: NDArray[Any], gene_id: int, volume: int, recipe: Record) -> None:
    _insert(span, genes, gene_id, recipe)
    for _ in range(_FOUNDING_TRIES):
        if kind_of(genes[1].key, 0, recipe) == Operator.PERTURB_WEIGHTS.value:
            break
        genes[1].key = _new_key(span)
    genes[1].volume = span.volume = volume
    span.operator = Operator.FOUNDING.value


@inlined
def _alter(span: Record, genes: NDArray[Any], recipe: Record) -> bool:
    """Perhaps change a gene that is there. Returns whether it did."""
    draw, chances = uniform(span), recipe.cumulative_mutations
    if span.count == 1 or draw >= chances[3]:
        return False
    place = 1 + below(span, span.count - 1)
    gene = genes[place]
    if draw < chances[0]:
        gene.key, span.operator = _new_key(span), Operator.KEY_SUBSTITUTION.value
    elif draw < chances[1]:
        span.count, span.volume = span.count - 1, span.volume - gene.volume
        for later in range(place, span.count):
            genes[later] = genes[later + 1]
        span.operator = Operator.GENE_DELETION.value
    else:
        change = 1 if draw < chances[2] else -1
        if gene.volume + change < 1 or span.volume + change > MOST_OPERATIONS:
            return True
        gene.volume, span.volume = gene.volume + change, span.volume + change
        span.operator = (Operator.VOLUME_INCREASE if change > 0 else Operator.VOLUME_DECREASE).value
    span.inherited = 0
    return True
