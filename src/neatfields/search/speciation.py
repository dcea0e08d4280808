"""Part a population into species (Inden et al. 2012, section 2.5)."""

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.compiled.records import Box
from neatfields.encodings.fields.distance import distance, least_distance
from neatfields.encodings.fields.genome import Genomes, genome_at

UNPLACED = -1

# The paper's ranges of species counts, at its three population sizes.
_POPULATIONS, _FEWEST, _MOST = (100, 150, 1000), (2, 3, 35), (8, 9, 45)


def species_range(population: int) -> tuple[int, int]:
    fewest, most = (round(np.interp(population, _POPULATIONS, ends)) for ends in (_FEWEST, _MOST))
    # A tiny population cannot feed that many species.
    return min(fewest, max(1, population // 10)), min(most, max(1, population // 5))


@kernel
def place(
    genomes: Genomes,
    membership: NDArray[np.int64],
    threshold: float,
    rule_box: Box,
    elders: Genomes,
    representatives: NDArray[np.int64],
    known: int,
    founding: bool,
    first: int,
    end: int,
) -> int:
    """Put each unplaced genome in the first species whose representative is near enough.

    Without `founding`, it looks at the `known` species, whose representatives are among `elders`.
    With it, `elders` is `genomes`, and a genome that fits none of the species after the known ones
    founds another. Returns the number of species.
    """
    rules, count = rule_box[0], known
    for index in range(first, end):
        if membership[index] != UNPLACED:
            continue
        genome = genome_at(genomes, index)
        for species in range(known if founding else 0, count):
            other = representatives[species]
            if least_distance(genome.header, elders.headers[other], rules) >= threshold:
                continue
            if distance(genome, genome_at(elders, other), rules) < threshold:
                membership[index] = species
                break
        if founding and membership[index] == UNPLACED:
            membership[index], representatives[count] = count, index
            count += 1
    return count
