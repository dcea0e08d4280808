"""Deleting connections and neurons, which the papers do without."""

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.random import below
from neatfields.encodings.fields.choices import NOTHING, choose_neuron
from neatfields.encodings.fields.genome import Genome, Role


@inlined
def delete_connection(genome: Genome) -> bool:
    """The other operators count on at least one staying."""
    count = genome.header.connection_count
    if count == 1:
        return False
    for index in range(below(genome.header, count), count - 1):
        genome.connections[index] = genome.connections[index + 1]
    genome.header.connection_count -= 1
    return True


@kernel
def delete_neuron(genome: Genome) -> bool:
    """With it go its connections, and its field if that is then empty."""
    header, neuron = genome.header, choose_neuron(genome, Role.INTERNAL, Role.INTERNAL, NOTHING)
    field, kept = genome.neurons[neuron].field, 0
    for index in range(header.connection_count):
        kept += (
            genome.connections[index].source != neuron
            and genome.connections[index].target != neuron
        )
    if kept == 0:
        return False

    kept = 0
    for index in range(header.connection_count):
        gene = genome.connections[index]
        if gene.source != neuron and gene.target != neuron:
            gene.source -= gene.source > neuron
            gene.target -= gene.target > neuron
            genome.connections[kept] = gene
            kept += 1
    header.connection_count, header.neuron_count = kept, header.neuron_count - 1
    emptied = True
    for index in range(header.neuron_count):
        genome.neurons[index] = genome.neurons[index + (index >= neuron)]
        emptied &= genome.neurons[index].field != field
    if emptied:
        header.field_count -= 1
        for index in range(field, header.field_count):
            genome.fields[index] = genome.fields[index + 1]
        for index in range(header.neuron_count):
            genome.neurons[index].field -= genome.neurons[index].field > field
    return True
