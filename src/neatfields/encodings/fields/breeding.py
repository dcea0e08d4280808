"""Make a generation: copy each child's parent, and apply one operator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.memory import copy_items
from neatfields.compiled.random import Purpose, start, uniform
from neatfields.compiled.records import Box
from neatfields.encodings.fields import element, pruning, topology
from neatfields.encodings.fields.all_to_all import choose_lateral_reach
from neatfields.encodings.fields.crossover import cross
from neatfields.encodings.fields.dehomogenisation import refocus
from neatfields.encodings.fields.detectors import redraw_detector
from neatfields.encodings.fields.development import measure
from neatfields.encodings.fields.distance import digest
from neatfields.encodings.fields.genome import Genome, Genomes, Reach, genome_at
from neatfields.encodings.fields.patterns import PATTERN_SIDE
from neatfields.encodings.fields.rules import Operator, Rules
from neatfields.encodings.fields.wiring import connect


@kernel
def plan(
    parent_headers: NDArray[Any],
    parents: NDArray[np.int64],
    unchanged: NDArray[np.bool_],
    founding: bool,
    seed: int,
    generation: int,
    rule_box: Box,
    headers: NDArray[Any],
) -> tuple[int, int, int, int]:
    """Draw each child's operator and give it room, so that any thread can then make any child.

    Returns the room that all need for fields, neurons and connections, and the most neurons.
    """
    rules = rule_box[0]
    fields = neurons = connections = most_neurons = 0
    for index in range(len(parents)):
        headers[index] = parent_headers[parents[index]]
        header = headers[index]
        header.first_field, header.first_neuron = fields, neurons
        header.first_connection = connections
        start(header, seed, Purpose.BREEDING, generation, index)
        header.operator = Operator.FOUNDING.value if founding else Operator.WEIGHTS.value
        draw = uniform(header)
        if unchanged[index]:
            header.operator = Operator.NONE.value
        elif not founding and draw < rules.cumulative_rates[-1]:
            header.operator = 0
            while draw >= rules.cumulative_rates[header.operator]:
                header.operator += 1
            # Enough to duplicate a field that holds the whole genome.
            fields += 1
            neurons += header.neuron_count
            connections += header.connection_count + header.neuron_count
            connections += PATTERN_SIDE**2 if rules.offset_sets else 0
        fields += header.field_count
        neurons += header.neuron_count
        connections += header.connection_count
        most_neurons = max(most_neurons, header.neuron_count)
    return fields, neurons, connections, most_neurons


@kernel
def breed(
    genomes: Genomes,
    parents: NDArray[np.int64],
    mates: NDArray[np.int64],
    rule_box: Box,
    children: Genomes,
    first: int,
    end: int,
    scratch: NDArray[np.int32],
) -> None:
    """Make the planned children from `first` to `end`. `scratch` has a number for each neuron."""
    rules = rule_box[0]
    for index in range(first, end):
        parent, child = genome_at(genomes, parents[index]), genome_at(children, index)
        inherit(parent, child)
        if mates[index] != parents[index]:
            cross(child, genome_at(genomes, mates[index]))
        if child.header.operator < Operator.WEIGHTS.value:
            if not _restructure(child, rules, scratch):
                # The operator found nothing to do, and an evaluation should not go to a mere copy.
                child.header.operator = Operator.WEIGHTS.value
            elif not _fits(child, rules):
                inherit(parent, child)
                child.header.operator = Operator.NONE.value
        if child.header.operator == Operator.WEIGHTS.value:
            element.mutate_weights(child, rules)
        elif child.header.operator == Operator.FOUNDING.value:
            element.randomise(child, rules)


@kernel
def survey(genomes: Genomes) -> None:
    """Complete the headers of genomes that were not bred."""
    for index in range(len(genomes.headers)):
        measure(genome_at(genomes, index))
        digest(genome_at(genomes, index))


@inlined
def inherit(parent: Genome, child: Genome) -> None:
    old, new = parent.header, child.header
    new.field_count, new.neuron_count = old.field_count, old.neuron_count
    new.connection_count = old.connection_count
    new.field_digest, new.size_digest = old.field_digest, old.size_digest
    new.connection_digest = old.connection_digest
    new.developed_neurons, new.developed_links = old.developed_neurons, old.developed_links
    copy_items(child.fields, parent.fields, old.field_count)
    copy_items(child.neurons, parent.neurons, old.neuron_count)
    copy_items(child.connections, parent.connections, old.connection_count)


@inlined
def _fits(child: Genome, rules: Rules) -> bool:
    measure(child)
    digest(child)
    small: bool = child.header.developed_neurons <= rules.neuron_limit
    return small and child.header.developed_links <= rules.connection_limit


@inlined
def _restructure(genome: Genome, rules: Rules, scratch: NDArray[np.int32]) -> bool:
    """Apply the header's operator. Returns whether it changed anything."""
    operator = genome.header.operator
    if operator == Operator.CONNECT.value:
        return connect(genome, Reach.LOCAL.value, rules, scratch)
    if operator == Operator.SPLIT.value:
        return element.split(genome, rules)
    if operator == Operator.TOGGLE.value:
        return element.toggle(genome)
    if operator == Operator.ENABLE.value:
        return element.enable(genome)
    if operator == Operator.DOUBLE_FIELD.value:
        return topology.double_field(genome)
    if operator == Operator.RESIZE_FIELD.value:
        return topology.resize_field(genome, rules)
    if operator == Operator.GLOBAL_CONNECT.value:
        return connect(genome, Reach.GLOBAL.value, rules, scratch)
    if operator == Operator.INSERT_FIELD.value:
        return topology.insert_field(genome, rules)
    if operator == Operator.PARALLEL_DUPLICATE.value:
        return topology.duplicate_in_parallel(genome, scratch)
    if operator == Operator.SERIAL_DUPLICATE.value:
        return topology.duplicate_in_series(genome, scratch, rules)
    if operator == Operator.LATERAL_CONNECT.value:
        return connect(genome, choose_lateral_reach(genome, rules), rules, scratch)
    if operator == Operator.FOCUS.value:
        return refocus(genome)
    if operator == Operator.DELETE_CONNECTION.value:
        return pruning.delete_connection(genome)
    if operator == Operator.DELETE_NEURON.value:
        return pruning.delete_neuron(genome)
    return redraw_detector(genome, rules)
