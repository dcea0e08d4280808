"""Move genomes into and out of a population's arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.genome import CONNECTION, FIELD, HEADER, NEURON, Genomes
from neatfields.errors import require
from neatfields.tables import Tables, records_of, table_of

KINDS = ("field", "neuron", "connection")
_DTYPES = (FIELD, NEURON, CONNECTION)
_COUNTS = [f"{kind}_count" for kind in KINDS]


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
            for kind, genes in zip(KINDS, genomes[1:], strict=True)
        )
    )


def gather(members: Sequence[Genes]) -> Genomes:
    """A population of these genomes. Its headers hold their places, and nothing else yet."""
    headers = np.zeros(len(members), HEADER)
    arrays = []
    for kind, dtype, genes in zip(KINDS, _DTYPES, zip(*members, strict=True), strict=True):
        headers[f"{kind}_count"] = [len(one) for one in genes]
        arrays.append(np.concatenate(genes, dtype=dtype))
    return lined_up(headers, arrays)


def lined_up(headers: NDArray[Any], arrays: Sequence[NDArray[Any]]) -> Genomes:
    """Genomes that lie end to end, from headers that hold only their counts."""
    for kind, genes in zip(KINDS, arrays, strict=True):
        headers[f"first_{kind}"] = starts_of(headers[f"{kind}_count"], len(genes), f"{kind}s")
    return Genomes(headers, *arrays)


def starts_of(counts: NDArray[np.int64], total: int, label: str) -> NDArray[np.int64]:
    require((counts >= 1) & (counts <= total), f"a genome lacks {label}")
    require(counts.sum() == total, f"the genomes' {label} do not add up")
    return np.asarray(counts.cumsum() - counts)


def packed(genomes: Genomes) -> Tables:
    """Without the spare room between the genomes."""
    tables = {"genomes": table_of(genomes.headers, _COUNTS)}
    for kind, genes in zip(KINDS, genomes[1:], strict=True):
        counts = genomes.headers[f"{kind}_count"]
        shifts = genomes.headers[f"first_{kind}"] - (counts.cumsum() - counts)
        tables[f"{kind}s"] = table_of(genes.take(shifts.repeat(counts) + np.arange(counts.sum())))
    return tables


def unpacked(tables: Tables) -> Genomes:
    arrays = [records_of(tables, f"{kind}s", one) for kind, one in zip(KINDS, _DTYPES, strict=True)]
    return lined_up(records_of(tables, "genomes", HEADER, _COUNTS), arrays)
