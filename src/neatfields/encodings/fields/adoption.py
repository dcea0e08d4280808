"""Take earlier champions into a new run, whose fields may be of another size (section 3.7)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.ancestor import port_genes
from neatfields.encodings.fields.file import StoredGenome, restored
from neatfields.encodings.fields.genome import Genomes, Role
from neatfields.encodings.fields.stock import KINDS, Genes
from neatfields.errors import InputError, require
from neatfields.settings import Settings
from neatfields.shapes import Interface


def adopt(
    champions: Sequence[StoredGenome], interface: Interface, settings: Settings
) -> list[Genes]:
    adopted = []
    for champion in champions:
        if champion.recurrent != settings.recurrent:
            kind = "recurrent" if champion.recurrent else "acyclic"
            raise InputError(f"the champion to start from is {kind}: evolve it as {kind} again")
        genes = restored(champion)
        check_detectors(genes.connections, settings)
        fit_ports(genes, interface)
        adopted.append(genes)
    _part_ids(adopted)
    return adopted


def fit_ports(genes: Genes, interface: Interface) -> None:
    """Give the input and output fields the interface's sizes. Internal fields keep theirs."""
    own = genes.fields[genes.fields["role"] != Role.INTERNAL][["role", "channels"]].tolist()
    for as_fields in True, False:
        ports = port_genes(interface, as_fields)
        fields, neurons = genes.fields[: len(ports.fields)], genes.neurons[: len(ports.neurons)]
        if (
            own
            == fields[["role", "channels"]].tolist()
            == ports.fields[["role", "channels"]].tolist()
            and neurons["field"].tolist() == ports.neurons["field"].tolist()
            and (genes.neurons["field"][len(neurons) :] >= len(fields)).all()
        ):
            fields[:], neurons["port"] = ports.fields, ports.neurons["port"]
            return
    inputs, outputs = (
        [count for role, count in own if role == side] for side in (Role.INPUT, Role.OUTPUT)
    )
    raise InputError(
        f"the champion's input fields have {inputs} channels and its output fields {outputs}, "
        f"which does not fit inputs {interface.inputs.described} and outputs "
        f"{interface.outputs.described}: only heights and widths may differ"
    )


def check_detectors(connections: NDArray[Any], settings: Settings) -> None:
    """Mixing patterns with offsets could join two neurons twice."""
    shifted = connections["offset_y"].any() or connections["offset_x"].any()
    if (shifted and settings.detectors in ("designed", "random")) or (
        connections["pattern"].any() and settings.detectors in ("offset", "offset-set")
    ):
        raise InputError(
            f"the champion's feature detectors cannot be mixed with {settings.detectors!r} ones: "
            "use the preset that it was evolved with"
        )


def check_ports(genomes: Genomes, interface: Interface) -> None:
    """Champions keep their own view of the ports, as fields or as channels, so both are allowed."""
    views = (_begin_with(genomes, port_genes(interface, as_fields)) for as_fields in (True, False))
    require(np.logical_or(*views), "a genome does not fit the inputs and outputs")


def _begin_with(genomes: Genomes, ports: Genes) -> NDArray[np.bool_]:
    """Which genomes begin with just these fields and neurons, and have no other ports."""
    fits = np.ones(len(genomes.headers), np.bool_)
    outer = genomes.fields["role"] != Role.INTERNAL, genomes.neurons["field"] < len(ports.fields)
    meanings = ["role", "height", "width", "channels"], ["field", "port"]
    for kind, genes, wanted, is_outer, meaning in zip(
        KINDS, genomes[1:], ports, outer, meanings, strict=False
    ):
        firsts = genomes.headers[f"first_{kind}"]
        fits &= np.add.reduceat(is_outer, firsts, dtype=np.int64) == len(wanted)
        leading = genes[firsts[fits, None] + np.arange(len(wanted))]
        fits[fits] = (leading[meaning] == wanted[meaning]).all(axis=1)
    return fits


def _part_ids(genomes: list[Genes]) -> None:
    """Different runs give one id to different genes. Only a start that all share keeps its ids."""
    if len(genomes) < 2:
        return
    meanings = (["id", "role"], ["id", "field"], ["id", "source", "target"])
    next_id = 1 + max(int(kind["id"].max()) for genes in genomes for kind in genes)
    for kinds, meaning in zip(zip(*genomes, strict=True), meanings, strict=True):
        rows = zip(*(kind[meaning].tolist() for kind in kinds), strict=False)
        shared = [*(len(set(row)) == 1 for row in rows), False].index(False)
        for kind in kinds:
            kind["id"][shared:] = next_id + np.arange(len(kind) - shared)
            next_id += len(kind) - shared
