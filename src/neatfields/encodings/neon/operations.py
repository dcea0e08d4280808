"""The seven developmental operations. Each is a pure function of its data and the phenotype."""

from typing import Any

from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import combine, fraction
from neatfields.encodings.fields.choices import NOTHING
from neatfields.encodings.fields.element import change_weight
from neatfields.encodings.fields.genome import (
    Genome,
    Reach,
    Role,
    add_connection,
    add_neuron,
    joined,
)
from neatfields.encodings.fields.wiring import leads_to
from neatfields.encodings.neon.program import Operator, datum, kind_of
from neatfields.encodings.neon.tags import (
    FIRST_TAG,
    free_neuron_tag,
    joint_tag,
    match_connection,
    match_neuron,
)


@inlined
def operate(genome: Genome, key: int, operation: int, recipe: Record, marks: NDArray[Any]) -> None:
    kind, parameter = kind_of(key, operation, recipe), datum(key, operation, 1)
    if kind >= Operator.SET_WEIGHTS.value:
        _change_weights(genome, parameter, kind == Operator.SET_WEIGHTS.value, recipe)
    elif kind <= Operator.SELF_CONNECT.value:
        source = target = match_neuron(genome, parameter, Role.INTERNAL, NOTHING)
        if kind == Operator.CONNECT.value:
            source = match_neuron(genome, datum(key, operation, 2), Role.BIAS, target)
        if _may_join(genome, source, target, recipe, marks):
            weight = recipe.weight_limit * (2 * fraction(datum(key, operation, 3)) - 1)
            _join(genome, source, target, weight)
    else:
        enabled, disabled = kind != Operator.ENABLE.value, kind != Operator.SPLIT.value
        index = match_connection(genome, parameter, enabled, disabled)
        if index != NOTHING:
            gene = genome.connections[index]
            gene.enabled = not gene.enabled
            if kind == Operator.SPLIT.value:
                activation = recipe.activations[
                    int(fraction(datum(key, operation, 2)) * recipe.activation_count)
                ]
                _insert_neuron(genome, gene.source, gene.target, gene.weight, activation, recipe)


@inlined
def _change_weights(genome: Genome, parameter: int, afresh: bool, recipe: Record) -> None:
    stream = genome.header
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        # Keyed by the tag, so that no other connection's coming or going changes this one's fate.
        stream.position = combine(parameter, gene.id)
        if gene.id >= FIRST_TAG:
            change_weight(stream, gene, afresh, recipe)


@inlined
def _may_join(
    genome: Genome, source: int, target: int, recipe: Record, marks: NDArray[Any]
) -> bool:
    within = genome.neurons[source].field == genome.neurons[target].field
    if joined(genome, source, target, Reach.LOCAL.value if within else Reach.GLOBAL.value, 0, 0):
        return False
    return recipe.recurrent or not leads_to(genome, target, source, marks)


@kernel
def _insert_neuron(
    genome: Genome, source: int, target: int, weight: float, activation: int, recipe: Record
) -> None:
    tag = free_neuron_tag(genome, source, target)
    neuron = add_neuron(genome, genome.neurons[target].field, activation)
    genome.neurons[neuron].id = tag
    _join(genome, source, neuron, min(1.0, recipe.weight_limit))
    _join(genome, neuron, target, weight)


@kernel
def _join(genome: Genome, source: int, target: int, weight: float) -> None:
    """Add a connection where its tag belongs, since comparing phenotypes needs them in order."""
    tag, connections = joint_tag(genome, Operator.CONNECT.value, source, target), genome.connections
    count = place = genome.header.connection_count
    while connections[place - 1].id > tag:
        connections[place] = connections[place - 1]
        place -= 1
    genome.header.connection_count = place
    add_connection(genome, source, target, weight).id = tag
    genome.header.connection_count = count + 1
