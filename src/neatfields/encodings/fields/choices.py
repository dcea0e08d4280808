"""Random choices that several operators make. The genome's header is the random stream."""

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.random import below, chance, signed
from neatfields.encodings.fields.genome import Genome, Role, add_connection, field_of
from neatfields.encodings.fields.rules import Rules

NOTHING = -1


@inlined
def takes_over(genome: Genome, candidates: int) -> bool:
    """Whether the latest of so many candidates replaces the choice. All end up equally likely."""
    return below(genome.header, candidates) == 0


@kernel
def choose_field(genome: Genome, lowest_role: Role) -> int:
    """An internal field, or with `Role.INPUT` an input field too."""
    chosen, candidates = NOTHING, 0
    for field in range(genome.header.field_count):
        if lowest_role.value <= genome.fields[field].role <= Role.INTERNAL.value:
            candidates += 1
            if takes_over(genome, candidates):
                chosen = field
    return chosen


@kernel
def choose_neuron(genome: Genome, lowest_role: Role, highest_role: Role, field: int) -> int:
    """A neuron whose role is in a range, and in the given field unless that is `NOTHING`."""
    while True:
        neuron = below(genome.header, genome.header.neuron_count)
        fits = lowest_role.value <= field_of(genome, neuron).role <= highest_role.value
        if fits and (field == NOTHING or genome.neurons[neuron].field == field):
            return neuron


@inlined
def choose_connection(genome: Genome) -> Record:
    return genome.connections[below(genome.header, genome.header.connection_count)]


@inlined
def choose_activation(genome: Genome, rules: Rules) -> int:
    activation: int = rules.activations[below(genome.header, rules.activation_count)]
    return activation


@kernel
def add_random_connection(genome: Genome, source: int, target: int, rules: Rules) -> Record:
    connection = add_connection(genome, source, target, rules.weight_limit * signed(genome.header))
    # Any key but 0 asks for random factors. The gene's id takes its place once there is one.
    connection.random_key = chance(genome.header, rules.random_factor_chance)
    return connection
