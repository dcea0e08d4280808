"""Operators that add a connection: local (section 2.3.1), global (2.3.2) and lateral (2.3.3)."""

from typing import Any

from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.encodings.fields.choices import NOTHING, add_random_connection, choose_neuron
from neatfields.encodings.fields.genome import Genome, Reach, Role, is_internal
from neatfields.encodings.fields.rules import Rules

_TRIES = 20


@kernel
def connect(genome: Genome, reach: Reach, rules: Rules, marks: NDArray[Any]) -> bool:
    """Join two neurons that no connection of this reach joins yet."""
    for _ in range(_TRIES):
        if reach == Reach.GLOBAL:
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
        if _joined(genome, source, target, reach):
            continue
        if rules.recurrent or not _leads_to(genome, target, source, marks):
            add_random_connection(genome, source, target, rules).reach = reach.value
            return True
    return False


@inlined
def _joined(genome: Genome, source: int, target: int, reach: Reach) -> bool:
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.source == source and gene.target == target and gene.reach == reach.value:
            return True
    return False


@inlined
def _leads_to(genome: Genome, start: int, goal: int, reached: NDArray[Any]) -> bool:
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
