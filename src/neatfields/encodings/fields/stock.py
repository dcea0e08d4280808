"""Move single genomes into and out of a population's arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.genome import CONNECTION, FIELD, HEADER, NEURON, Genomes

_KINDS = ("field", "neuron", "connection")


class Genes(NamedTuple):
    """One genome on its own."""

    fields: NDArray[Any]
    neurons: NDArray[Any]
    connections: NDArray[Any]


def genes_of(genomes: Genomes, index: int) -> Genes:
    header = genomes.headers[index]
    return Genes(
        *(
            genes[header[f"first_{kind}"] :][: header[f"{kind}_count"]].copy()
            for kind, genes in zip(_KINDS, genomes[1:], strict=True)
        )
    )


def gather(members: Sequence[Genes]) -> Genomes:
    """A population of these genomes. Its headers hold their places, and nothing else yet."""
    headers = np.zeros(len(members), HEADER)
    arrays = []
    columns = zip(*members, strict=True)
    for kind, dtype, genes in zip(_KINDS, (FIELD, NEURON, CONNECTION), columns, strict=True):
        counts = headers[f"{kind}_count"] = np.array([len(one) for one in genes])
        headers[f"first_{kind}"] = counts.cumsum() - counts
        arrays.append(np.concatenate(genes, dtype=dtype))
    return Genomes(headers, *arrays)
