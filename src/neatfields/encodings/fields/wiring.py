"""Operators that add a connection: local (section 2.3.1), global (2.3.2) and lateral (2.3.3)."""

from typing import Any

from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.encodings.fields.choices import NOTHING, add_random_connection, choose_neuron
from neatfields.encodings.fields.detectors import choose_offset, equip
from neatfields.encodings.fields.genome import Genome, Reach, Role, is_internal, joined
from neatfields.encodings.fields.rules import Rules

_TRIES = 20


@kernel
def connect(genome: Genome, reach: int, rules: Rules, marks: NDArray[Any]) -> bool:
    """Join two neurons that no connection of this reach joins yet."""
    for _ in range(_TRIES):
        if reach == Reach.GLOBAL.value:
            source = choose_neuron(genome, Role.BIAS, Role.INTERNAL, NOTHING)
            target = choose_neuron(genome, Role.INTERNAL, Role.OUTPUT, NOTHING)
            if genome.neurons[source].field == genome.neurons[target].field:
                continue
            if not (is_internal(genome, source) or is_internal(genome, target)):
                continue
        else:
            source = choose_neuron(genome, Role.INTERNAL, Role.INTERNAL, NOTHING)
            field = genome.neurons[source].field
            target = choose_neuron(genome, Role.INTERNAL, Role.INTERNAL, field)
        down, right = choose_offset(genome, rules) if reach == Reach.GLOBAL.value else (0, 0)
        if joined(genome, source, target, reach, down, right):
            continue
        if rules.recurrent or not leads_to(genome, target, source, marks):
            gene = add_random_connection(genome, source, target, rules)
            gene.reach, gene.offset_y, gene.offset_x = reach, down, right
            if reach == Reach.GLOBAL.value:
                equip(genome, gene, rules)
            return True
    return False


@inlined
def leads_to(genome: Genome, start: int, goal: int, reached: NDArray[Any]) -> bool:
    """Disabled connections count, so that enabling one can never close a cycle."""
    for neuron in range(genome.header.neuron_count):
        reached[neuron] = neuron == start
    spreading = True
    while spreading:
        spreading = False
        for index in range(genome.header.connection_count):
            gene = genome.connections[index]
            if reached[gene.source] > reached[gene.target]:
                reached[gene.target] = spreading = True
    found: bool = reached[goal] != 0
    return found
