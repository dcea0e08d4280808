"""Grow phenotypes by running programs (Fig. 1)."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.compiled.memory import tail
from neatfields.compiled.records import Box
from neatfields.encodings.fields.ancestor import ancestor
from neatfields.encodings.fields.breeding import inherit
from neatfields.encodings.fields.development import measure
from neatfields.encodings.fields.distance import digest
from neatfields.encodings.fields.genome import Genomes, Role, genome_at
from neatfields.encodings.fields.stock import Genes, gather, genes_of
from neatfields.encodings.neon.operations import operate
from neatfields.encodings.neon.program import Operator, Programs, datum, kind_of
from neatfields.encodings.neon.tags import joint_tag, tag_from
from neatfields.network.activations import Activation
from neatfields.settings import Settings
from neatfields.shapes import Interface


def embryo(interface: Interface, settings: Settings, key: int) -> Genes:
    """Where development begins: each output neuron is connected to all inputs, with weight 0."""
    plain = msgspec.structs.replace(settings, fields=False, initial_fields=1, initial_size=(1, 1))
    genes = ancestor(interface, plain)
    # An output is an ordinary neuron, so the output channel only copies it.
    genes.neurons["activation"][genes.fields["role"][genes.neurons["field"]] == Role.OUTPUT] = (
        Activation.IDENTITY
    )
    genes.neurons["activation"][-interface.outputs.size :] = Activation[
        settings.output_activation.upper()
    ]
    genes.connections["weight"][-interface.outputs.size :] = 1
    genomes = gather([genes])
    _tag(genomes, key, interface.outputs.size)
    genomes.connections[:] = genomes.connections[genomes.connections["id"].argsort()]
    return genes_of(genomes, 0)


@kernel
def _tag(genomes: Genomes, key: int, outputs: int) -> None:
    genome = genome_at(genomes, 0)
    for neuron in range(genome.header.neuron_count):
        genome.neurons[neuron].id = tag_from(datum(key, 0, neuron))
    for index in range(genome.header.connection_count - outputs):
        gene = genome.connections[index]
        gene.id = joint_tag(genome, Operator.CONNECT.value, gene.source, gene.target)


@kernel
def reserve(
    spans: NDArray[Any],
    genes: NDArray[Any],
    parent_headers: NDArray[Any],
    parents: NDArray[np.int64],
    embryo_headers: NDArray[Any],
    recipe_box: Box,
    headers: NDArray[Any],
) -> tuple[int, int, int, int]:
    """Returns the room that all need for fields, neurons and connections, and the most neurons."""
    fields = neurons = connections = most_neurons = 0
    for index in range(len(spans)):
        span = spans[index]
        origin = parent_headers[parents[index]] if span.inherited else embryo_headers[span.embryo]
        header = headers[index]
        header.first_field, header.first_neuron = fields, neurons
        header.first_connection = connections
        fields += origin.field_count
        neurons += origin.neuron_count
        connections += origin.connection_count
        for place in range(span.first + max(span.inherited, 1), span.first + span.count):
            for operation in range(genes[place].volume):
                kind = kind_of(genes[place].key, operation, recipe_box[0])
                neurons += kind == Operator.SPLIT.value
                connections += 2 * (kind <= Operator.SPLIT.value)
        most_neurons = max(most_neurons, neurons - header.first_neuron)
    return fields, neurons, connections, most_neurons


@kernel
def grow(
    programs: Programs,
    elders: Genomes,
    parents: NDArray[np.int64],
    embryos: Genomes,
    recipe_box: Box,
    marks: NDArray[np.int32],
    first: int,
    end: int,
) -> None:
    """A program that only adds to its parent's goes on from the parent's phenotype."""
    for index in range(first, end):
        span, phenotype = programs.spans[index], genome_at(programs.phenotypes, index)
        origins = elders if span.inherited else embryos
        inherit(genome_at(origins, parents[index] if span.inherited else span.embryo), phenotype)
        genes = tail(programs.genes, span.first)
        for place in range(max(span.inherited, 1), span.count):
            for operation in range(genes[place].volume):
                operate(phenotype, genes[place].key, operation, recipe_box[0], marks)
        measure(phenotype)
        digest(phenotype)
