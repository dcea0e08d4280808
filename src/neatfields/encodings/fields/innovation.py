"""Ids for new genes. Children that gain the same structure in one generation get the same ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import combine
from neatfields.encodings.fields.distance import digest
from neatfields.encodings.fields.genome import Genome, Genomes, genome_at

INNOVATION = np.dtype([("key", np.int64), ("first_id", np.int64)])


@kernel
def number_innovations(
    children: Genomes,
    parent_headers: NDArray[Any],
    parents: NDArray[np.int64],
    next_id: int,
    table: NDArray[Any],
) -> int:
    """`table` is room for a hash table, with more slots than children. Returns the next free id."""
    for slot in range(len(table)):
        table[slot].key = 0
    for index in range(len(parents)):
        child, parent = genome_at(children, index), parent_headers[parents[index]]
        if child.header.connection_count <= parent.connection_count:
            continue
        key = _describe(child, parent) | 1
        slot = key % len(table)
        while table[slot].key != key and table[slot].key != 0:
            slot = (slot + 1) % len(table)
        if table[slot].key == 0:
            table[slot].key, table[slot].first_id = key, next_id
        last_id = _number(child, parent, table[slot].first_id)
        next_id = max(next_id, last_id)
        digest(child)
    return next_id


@inlined
def _describe(child: Genome, parent: Record) -> int:
    """A hash of what the child has gained, in which neurons that it had before go by their ids."""
    key = combine(child.header.operator, child.header.neuron_count - parent.neuron_count)
    for index in range(parent.connection_count, child.header.connection_count):
        gene = child.connections[index]
        key = combine(key, (gene.reach << 16) + (gene.offset_y << 8) + gene.offset_x)
        for end in gene.source, gene.target:
            old = end < parent.neuron_count
            key = combine(key, child.neurons[end].id if old else parent.neuron_count - end - 1)
    return key


@inlined
def _number(child: Genome, parent: Record, next_id: int) -> int:
    for index in range(parent.field_count, child.header.field_count):
        child.fields[index].id, next_id = next_id, next_id + 1
    for index in range(parent.neuron_count, child.header.neuron_count):
        child.neurons[index].id, next_id = next_id, next_id + 1
    for index in range(parent.connection_count, child.header.connection_count):
        gene = child.connections[index]
        gene.id, next_id = next_id, next_id + 1
        gene.random_key = gene.id if gene.random_key else 0
    return next_id
