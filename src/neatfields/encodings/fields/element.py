"""Operators on the network inside a field element (section 2.3.1)."""

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import Stream, chance, normal, signed
from neatfields.encodings.fields.choices import (
    NOTHING,
    choose_activation,
    choose_connection,
    takes_over,
)
from neatfields.encodings.fields.genome import (
    Genome,
    Reach,
    add_connection,
    add_neuron,
    copy_connection,
    is_internal,
)
from neatfields.encodings.fields.rules import Rules


@inlined
def randomise(genome: Genome, rules: Rules) -> None:
    """Make a member of the first generation from the ancestor."""
    for index in range(genome.header.connection_count):
        weight = rules.initial_weights * rules.weight_limit * signed(genome.header)
        genome.connections[index].weight = weight
    for neuron in range(genome.header.neuron_count):
        if is_internal(genome, neuron):
            genome.neurons[neuron].activation = choose_activation(genome, rules)


@inlined
def change_weight(stream: Stream, gene: Record, afresh: bool, rules: Rules) -> None:
    """With the chance `weight_share`, draw a connection's weight afresh or perturb it."""
    if not chance(stream, rules.weight_share):
        return
    if afresh:
        gene.weight = rules.weight_limit * signed(stream)
    else:
        weight = gene.weight + rules.weight_step * normal(stream)
        gene.weight = min(max(weight, -rules.weight_limit), rules.weight_limit)


@inlined
def mutate_weights(genome: Genome, rules: Rules) -> None:
    afresh = chance(genome.header, rules.weight_reset_chance)
    for index in range(genome.header.connection_count):
        change_weight(genome.header, genome.connections[index], afresh, rules)


@kernel
def choose_by_state(genome: Genome, enabled: bool, only_global: bool) -> int:
    chosen, candidates = NOTHING, 0
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.enabled == enabled and (gene.reach == Reach.GLOBAL.value or not only_global):
            candidates += 1
            if takes_over(genome, candidates):
                chosen = index
    return chosen


@kernel
def reroute(genome: Genome, old: Record, neuron: int, shape_first: bool, rules: Rules) -> None:
    """Lead a connection through a neuron: weight 1 into it, and the old weight out of it.

    One half keeps the old connection's shape (its reach, focus and so on). The other is plain.
    """
    source, target, unit = old.source, old.target, min(1.0, rules.weight_limit)
    if shape_first:
        copy_connection(genome, old, source, neuron).weight = unit
        add_connection(genome, neuron, target, old.weight)
    else:
        add_connection(genome, source, neuron, unit)
        copy_connection(genome, old, neuron, target)
    old.enabled = False


@inlined
def split(genome: Genome, rules: Rules) -> bool:
    """Insert a neuron into a connection, in the target's field unless that is an output."""
    index = choose_by_state(genome, True, False)
    if index == NOTHING:
        return False
    old = genome.connections[index]
    at_target = is_internal(genome, old.target)
    field = genome.neurons[old.target if at_target else old.source].field
    neuron = add_neuron(genome, field, choose_activation(genome, rules))
    reroute(genome, old, neuron, at_target, rules)
    return True


@inlined
def toggle(genome: Genome) -> bool:
    connection = choose_connection(genome)
    connection.enabled = not connection.enabled
    return True


@inlined
def enable(genome: Genome) -> bool:
    index = choose_by_state(genome, False, False)
    if index != NOTHING:
        genome.connections[index].enabled = True
    return index != NOTHING
