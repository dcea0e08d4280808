"""Tags, and choice by matching them.

An operation takes the item whose tag gives the highest hash with its parameter. So all items are
equally likely, and a new item changes a later choice only by being chosen itself.
"""

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.random import combine
from neatfields.encodings.fields.choices import NOTHING
from neatfields.encodings.fields.genome import Genome, Role, field_of
from neatfields.encodings.neon.program import Operator

# The links that merely read the outputs out have small ids, and take part in no operation.
FIRST_TAG = 2**61


@inlined
def tag_from(hashed: int) -> int:
    return hashed & (FIRST_TAG - 1) | FIRST_TAG


@kernel
def joint_tag(genome: Genome, kind: int, source: int, target: int) -> int:
    """The tag of what an operation of this kind puts between two neurons."""
    return tag_from(combine(combine(kind, genome.neurons[source].id), genome.neurons[target].id))


@inlined
def free_neuron_tag(genome: Genome, source: int, target: int) -> int:
    """A connection that is enabled again can be split again, and then needs a second tag."""
    tag, neuron = joint_tag(genome, Operator.SPLIT.value, source, target), 0
    while neuron < genome.header.neuron_count:
        if genome.neurons[neuron].id == tag:
            tag, neuron = tag_from(combine(tag, 0)), 0
        else:
            neuron += 1
    return tag


@kernel
def match_neuron(genome: Genome, parameter: int, lowest_role: Role, but: int) -> int:
    chosen, highest = NOTHING, -1
    for neuron in range(genome.header.neuron_count):
        if (
            lowest_role.value <= field_of(genome, neuron).role <= Role.INTERNAL.value
            and neuron != but
        ):
            match = tag_from(combine(parameter, genome.neurons[neuron].id))
            if match > highest:
                chosen, highest = neuron, match
    return chosen


@kernel
def match_connection(genome: Genome, parameter: int, enabled: bool, disabled: bool) -> int:
    chosen, highest = NOTHING, -1
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.id >= FIRST_TAG and (enabled if gene.enabled else disabled):
            match = tag_from(combine(parameter, gene.id))
            if match > highest:
                chosen, highest = index, match
    return chosen
