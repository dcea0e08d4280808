"""Crossover by gene id (Stanley and Miikkulainen 2002), which the two papers do without."""

from neatfields.compiled.jit import inlined
from neatfields.compiled.random import chance
from neatfields.encodings.fields.genome import Genome


@inlined
def cross(child: Genome, mate: Genome) -> None:
    """The child has its fitter parent's structure. A gene that both have takes either's weight."""
    match = 0
    for index in range(child.header.connection_count):
        gene = child.connections[index]
        while match < mate.header.connection_count - 1 and mate.connections[match].id < gene.id:
            match += 1
        if mate.connections[match].id == gene.id and chance(child.header, 0.5):
            gene.weight = mate.connections[match].weight
