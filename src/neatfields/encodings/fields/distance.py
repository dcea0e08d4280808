"""How unlike two genomes are (section 2.5)."""

import math

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.memory import count_bits
from neatfields.compiled.random import combine
from neatfields.encodings.fields.genome import Genome, Reach, field_of
from neatfields.encodings.fields.rules import Rules


@kernel
def digest(genome: Genome) -> None:
    """Note in the header what `least_distance` needs."""
    fields = sizes = connections = 0
    for index in range(genome.header.field_count):
        field = genome.fields[index]
        fields = combine(fields, field.id)
        sizes = combine(sizes, (field.height << 32) + field.width)
    for index in range(genome.header.connection_count):
        connections ^= 1 << (genome.connections[index].id & 63)
    genome.header.field_digest, genome.header.size_digest = fields, sizes
    genome.header.connection_digest = connections


@inlined
def least_distance(one: Record, other: Record, rules: Rules) -> float:
    """A lower bound from two headers. Each bit in which they differ takes an unmatched gene."""
    unmatched = count_bits(one.connection_digest ^ other.connection_digest)
    bound: float = rules.connection_distance * unmatched
    return bound if one.field_digest == other.field_digest else 0.0


@inlined
def distance(one: Genome, other: Genome, rules: Rules) -> float:
    same_fields = one.header.field_digest == other.header.field_digest
    total: float = 0.0
    if not same_fields or one.header.size_digest != other.header.size_digest:
        total += _field_distance(one, other, rules)
    if rules.neuron_distance:
        total += rules.neuron_distance * (_own_neurons(one, other) + _own_neurons(other, one))

    unmatched = matched = left = right = 0
    difference = 0.0
    left_end, right_end = one.header.connection_count, other.header.connection_count
    while left < left_end and right < right_end:
        first, second = one.connections[left], other.connections[right]
        if first.id == second.id:
            difference += abs(first.weight - second.weight)
            matched, left, right = matched + 1, left + 1, right + 1
        elif first.id < second.id:
            left += 1
            unmatched += same_fields or _counts(one, first, other)
        else:
            right += 1
            unmatched += same_fields or _counts(other, second, one)
    for index in range(left, left_end):
        unmatched += same_fields or _counts(one, one.connections[index], other)
    for index in range(right, right_end):
        unmatched += same_fields or _counts(other, other.connections[index], one)
    # The mean, as in NEAT. With the sum that the paper prints, its results do not reproduce.
    weights: float = rules.weight_distance * difference / max(matched, 1)
    return float(total + weights + rules.connection_distance * unmatched)


@inlined
def _field_distance(one: Genome, other: Genome, rules: Rules) -> float:
    unmatched, sizes = one.header.field_count + other.header.field_count, 0.0
    right = 0
    for left in range(one.header.field_count):
        first = one.fields[left]
        while right < other.header.field_count - 1 and other.fields[right].id < first.id:
            right += 1
        second = other.fields[right]
        if first.id == second.id:
            unmatched -= 2
            apart = abs(first.height - second.height) + abs(first.width - second.width)
            if apart:
                sizes += math.log(1.0 + apart)
    total: float = rules.field_distance * unmatched + rules.size_distance * sizes
    return total


@kernel
def _counts(owner: Genome, connection: Record, other: Genome) -> bool:
    """What lies inside a field that only one genome has is ignored."""
    if connection.reach == Reach.GLOBAL.value:
        return True
    return _has_field(other, field_of(owner, connection.target).id)


@inlined
def _has_field(genome: Genome, field_id: int) -> bool:
    for index in range(genome.header.field_count):
        if genome.fields[index].id == field_id:
            return True
    return False


@kernel
def _own_neurons(owner: Genome, other: Genome) -> int:
    """The neurons of a NEON phenotype are not sorted by id, so each is searched for."""
    count = 0
    for index in range(owner.header.neuron_count):
        matched = False
        for match in range(other.header.neuron_count):
            matched |= other.neurons[match].id == owner.neurons[index].id
        count += not matched and _has_field(other, field_of(owner, index).id)
    return count
