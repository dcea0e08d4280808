"""The NEATfields genome (section 2.2), for a whole population in flat arrays.

A genome is three lists of genes: fields, neurons and connections. Genes name each other by their
place in the genome's lists. Ids are for comparing genomes, and each list is sorted by them. The
task's input and output fields are in every genome too, with one neuron gene for each channel.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel, spliced
from neatfields.compiled.memory import tail

MOST_HALVINGS = 8


class Role(IntEnum):
    BIAS = 0
    INPUT = 1
    INTERNAL = 2
    OUTPUT = 3


class Reach(IntEnum):
    LOCAL = 0  # Within an element.
    GLOBAL = 1  # From one field to another.
    LATERAL = 2  # From the four neighbouring elements.
    UNIFORM = 3  # From all other elements, equally.
    GAUSSIAN = 4  # From all other elements, less with distance.


FIELD = np.dtype(
    [
        ("id", np.int64),
        ("height", np.int32),
        ("width", np.int32),
        ("channels", np.int32),  # Of an input or output field.
        ("role", np.uint8),
    ],
    align=True,
)

NEURON = np.dtype(
    [
        ("id", np.int64),
        ("field", np.int32),
        ("port", np.int32),  # Where a channel's first cell is among the flat inputs or outputs.
        ("activation", np.uint8),
    ],
    align=True,
)

CONNECTION = np.dtype(
    [
        ("id", np.int64),
        ("random_key", np.int64),  # Points to its random factors. 0 if it has none.
        ("weight", np.float32),
        ("source", np.int32),
        ("target", np.int32),
        ("reach", np.uint8),
        ("enabled", np.bool_),
        ("focus_y", np.int8),
        ("focus_x", np.int8),
        ("pattern", np.uint8),  # Its feature detector. 0 if it has none.
        ("extent_y", np.int8),
        ("extent_x", np.int8),
        ("offset_y", np.int8),
        ("offset_x", np.int8),
        ("halvings", np.uint8),  # Cut the larger field into 2^halvings patches along each axis,
        ("patch_y", np.uint8),  # and have links in this one alone.
        ("patch_x", np.uint8),
    ],
    align=True,
)

HEADER = np.dtype(
    [
        ("first_field", np.int64),
        ("first_neuron", np.int64),
        ("first_connection", np.int64),
        ("field_count", np.int64),
        ("neuron_count", np.int64),
        ("connection_count", np.int64),
        # Upper bounds on the developed network, known before any memory is taken for it.
        ("developed_neurons", np.int64),
        ("developed_links", np.int64),
        # Digests of the ids, which rule out most species without a full comparison.
        ("field_digest", np.int64),
        ("size_digest", np.int64),
        ("connection_digest", np.int64),
        ("operator", np.int64),  # The one that made this genome from its parent.
        ("position", np.int64),  # Makes the header the random stream of that mutation.
    ]
)


class Genomes(NamedTuple):
    """A population. Each header says where in the other arrays a genome lies."""

    headers: NDArray[Any]
    fields: NDArray[Any]
    neurons: NDArray[Any]
    connections: NDArray[Any]

    @classmethod
    def with_room(
        cls, headers: NDArray[Any], fields: int, neurons: int, connections: int
    ) -> "Genomes":
        return cls(
            headers,
            np.empty(fields, FIELD),
            np.empty(neurons, NEURON),
            np.empty(connections, CONNECTION),
        )


class Genome(NamedTuple):
    """A view of one genome. The arrays begin at its genes, and the header counts them."""

    header: Record
    fields: NDArray[Any]
    neurons: NDArray[Any]
    connections: NDArray[Any]


@spliced
def genome_at(genomes: Genomes, index: int) -> Genome:
    header = genomes.headers[index]
    return Genome(
        header,
        tail(genomes.fields, header.first_field),
        tail(genomes.neurons, header.first_neuron),
        tail(genomes.connections, header.first_connection),
    )


@inlined
def field_of(genome: Genome, neuron: int) -> Record:
    return genome.fields[genome.neurons[neuron].field]


@inlined
def is_internal(genome: Genome, neuron: int) -> bool:
    internal: bool = field_of(genome, neuron).role == Role.INTERNAL.value
    return internal


@inlined
def area(field: Record) -> int:
    cells: int = field.height * field.width
    return cells


@kernel
def joined(genome: Genome, source: int, target: int, reach: int, down: int, right: int) -> bool:
    """Whether such a gene would join two neurons again. All lateral reaches overlap."""
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.source == source and gene.target == target:
            alike = min(gene.reach, Reach.LATERAL.value) == min(reach, Reach.LATERAL.value)
            if alike and gene.offset_y == down and gene.offset_x == right:
                return True
    return False


@kernel
def add_field(genome: Genome, height: int, width: int) -> int:
    index: int = genome.header.field_count
    genome.header.field_count += 1
    field = genome.fields[index]
    field.height, field.width, field.channels, field.role = height, width, 0, Role.INTERNAL.value
    return index


@kernel
def add_neuron(genome: Genome, field: int, activation: int) -> int:
    index: int = genome.header.neuron_count
    genome.header.neuron_count += 1
    neuron = genome.neurons[index]
    neuron.field, neuron.port, neuron.activation = field, 0, activation
    return index


@kernel
def copy_connection(genome: Genome, original: Record, source: int, target: int) -> Record:
    """Add a connection like `original` between two other neurons."""
    genome.connections[genome.header.connection_count] = original
    connection = genome.connections[genome.header.connection_count]
    genome.header.connection_count += 1
    connection.source, connection.target = source, target
    return connection


@kernel
def add_connection(genome: Genome, source: int, target: int, weight: float) -> Record:
    """Add a plain connection: local within a field, global between two."""
    connection = genome.connections[genome.header.connection_count]
    genome.header.connection_count += 1
    within = genome.neurons[source].field == genome.neurons[target].field
    connection.reach = Reach.LOCAL.value if within else Reach.GLOBAL.value
    connection.source, connection.target, connection.weight = source, target, weight
    connection.enabled, connection.random_key = True, 0
    connection.focus_y = connection.focus_x = connection.offset_y = connection.offset_x = 0
    connection.pattern = connection.extent_y = connection.extent_x = 0
    connection.halvings = connection.patch_y = connection.patch_x = 0
    return connection
