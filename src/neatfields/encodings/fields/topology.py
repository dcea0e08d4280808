"""Operators on whole fields (section 2.3.2)."""

from typing import Any

from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import between, chance
from neatfields.encodings.fields.choices import NOTHING, choose_activation, choose_field
from neatfields.encodings.fields.element import choose_by_state, reroute
from neatfields.encodings.fields.genome import (
    Genome,
    Role,
    add_connection,
    add_field,
    add_neuron,
    area,
    copy_connection,
    field_of,
)
from neatfields.encodings.fields.rules import Rules


@inlined
def double_field(genome: Genome) -> bool:
    field = genome.fields[choose_field(genome, Role.INTERNAL)]
    if chance(genome.header, 0.5):
        field.height *= 2
    else:
        field.width *= 2
    return True


@kernel
def resize_field(genome: Genome, rules: Rules) -> bool:
    """Move a field's size towards that of the largest field that it is connected to."""
    index = choose_field(genome, Role.INTERNAL)
    field, largest = genome.fields[index], _largest_neighbour(genome, index)
    height, width = largest.height, largest.width
    if not chance(genome.header, rules.full_resize_chance):
        height = between(genome.header, field.height, height)
        width = between(genome.header, field.width, width)
    changed: bool = height != field.height or width != field.width
    field.height, field.width = height, width
    return changed


@inlined
def _largest_neighbour(genome: Genome, field: int) -> Record:
    largest, cells = genome.fields[field], 0
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        source, target = genome.neurons[gene.source].field, genome.neurons[gene.target].field
        if (source == field) != (target == field):
            other = genome.fields[target if source == field else source]
            if area(other) > cells:
                largest, cells = other, area(other)
    return largest


@kernel
def insert_field(genome: Genome, rules: Rules) -> bool:
    """Lead a global connection through a new field with one neuron to an element (Fig. 6a)."""
    index = choose_by_state(genome, True, True)
    if index == NOTHING:
        return False
    old = genome.connections[index]
    source, target = field_of(genome, old.source), field_of(genome, old.target)
    height = between(genome.header, 1, max(source.height, target.height))
    width = between(genome.header, 1, max(source.width, target.width))
    neuron = add_neuron(genome, add_field(genome, height, width), choose_activation(genome, rules))
    reroute(genome, old, neuron, True, rules)
    return True


@kernel
def duplicate_in_parallel(genome: Genome, twins: NDArray[Any]) -> bool:
    """Copy a field beside itself (Fig. 6b)."""
    original_count = genome.header.connection_count
    _copy_neurons(genome, choose_field(genome, Role.INTERNAL), twins)
    for index in range(original_count):
        gene = genome.connections[index]
        source, target = twins[gene.source], twins[gene.target]
        if source != gene.source and target == gene.target:
            # Halved first, so that the two copies together drive the target as the original did.
            gene.weight *= 0.5
        if source != gene.source or target != gene.target:
            copy_connection(genome, gene, source, target)
    return True


@kernel
def duplicate_in_series(genome: Genome, twins: NDArray[Any], rules: Rules) -> bool:
    """Copy an internal or input field, and lead all that it sends through the copy (Fig. 6c)."""
    neuron_count, connection_count = genome.header.neuron_count, genome.header.connection_count
    _copy_neurons(genome, choose_field(genome, Role.INPUT), twins)
    for index in range(connection_count):
        gene = genome.connections[index]
        source, target = twins[gene.source], twins[gene.target]
        if source != gene.source:
            copy_connection(genome, gene, source, target)
            gene.enabled &= target != gene.target
    for neuron in range(neuron_count):
        if twins[neuron] != neuron:
            add_connection(genome, neuron, twins[neuron], min(1.0, rules.weight_limit))
    return True


@kernel
def _copy_neurons(genome: Genome, field: int, twins: NDArray[Any]) -> None:
    """Fills `twins` with the copy of each neuron in the field. The others stand for themselves."""
    copy = add_field(genome, genome.fields[field].height, genome.fields[field].width)
    for neuron in range(genome.header.neuron_count):
        twins[neuron] = neuron
        if genome.neurons[neuron].field == field:
            twins[neuron] = add_neuron(genome, copy, genome.neurons[neuron].activation)
