"""A genome as it stands in a model file, and the check of all its invariants."""

import sys
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.encodings.fields.genome import CONNECTION, FIELD, NEURON, Reach, Role
from neatfields.encodings.fields.patterns import PATTERNS
from neatfields.encodings.fields.stock import Genes
from neatfields.errors import InputError
from neatfields.network.activations import Activation
from neatfields.network.file import Weight
from neatfields.settings import ActivationName

Id = Annotated[int, Meta(ge=0, le=2**62)]
Place = Annotated[int, Meta(ge=0, le=10**8)]
Side = Annotated[int, Meta(ge=1, le=10**8)]
Focus = Annotated[int, Meta(ge=-127, le=127)]
Extent = Annotated[int, Meta(ge=0, le=3)]
Offset = Annotated[int, Meta(ge=-3, le=3)]


_MOST_CELLS = 10**8


class _Gene(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    id: Id


class FieldGene(_Gene):
    role: Literal["bias", "input", "internal", "output"]
    height: Side
    width: Side
    channels: Place = 0


class NeuronGene(_Gene):
    field: Place
    port: Place = 0
    activation: ActivationName = "tanh"


class ConnectionGene(_Gene):
    source: Place
    target: Place
    weight: Weight
    reach: Literal["local", "global", "lateral", "uniform", "gaussian"]
    enabled: bool = True
    random_key: Id = 0
    focus_y: Focus = 0
    focus_x: Focus = 0
    pattern: Annotated[int, Meta(ge=0, lt=len(PATTERNS))] = 0
    extent_y: Extent = 0
    extent_x: Extent = 0
    offset_y: Offset = 0
    offset_x: Offset = 0


class StoredGenome(msgspec.Struct, tag_field="encoding", tag="fields", forbid_unknown_fields=True):
    fields: list[FieldGene]
    neurons: list[NeuronGene]
    connections: list[ConnectionGene]
    recurrent: bool


_NAMED: dict[str, Any] = {"role": Role, "activation": Activation, "reach": Reach}


def stored(genes: Genes, recurrent: bool) -> StoredGenome:
    return StoredGenome(
        _structs(genes.fields, FieldGene),
        _structs(genes.neurons, NeuronGene),
        _structs(genes.connections, ConnectionGene),
        recurrent,
    )


def restored(genome: StoredGenome) -> Genes:
    genes = Genes(
        _records(genome.fields, FIELD),
        _records(genome.neurons, NEURON),
        _records(genome.connections, CONNECTION),
    )
    check(genes, genome.recurrent)
    return genes


def _structs(records: NDArray[Any], gene_type: Any) -> list[Any]:
    columns = {name: records[name].tolist() for name in gene_type.__struct_fields__}
    for name in _NAMED.keys() & columns.keys():
        # Interned, because msgspec leaves out a default only if it is the very same object.
        names = [sys.intern(member.name.lower()) for member in _NAMED[name]]
        columns[name] = [names[code] for code in columns[name]]
    return [gene_type(*values) for values in zip(*columns.values(), strict=True)]


def _records(genes: list[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    records = np.zeros(len(genes), dtype)
    for name in dtype.names or ():
        values = [getattr(gene, name) for gene in genes]
        records[name] = (
            [_NAMED[name][value.upper()] for value in values] if name in _NAMED else values
        )
    return records


def check(genes: Genes, recurrent: bool) -> None:
    """Refuse a genome that breaks an invariant on which the kernels rely."""
    fields, neurons, connections = genes
    for kind in genes:
        _require(len(kind) > 0, "it lacks fields, neurons or connections")
        _require(np.diff(kind["id"]) > 0, "its ids are not in rising order")
    cells = fields["height"].astype(np.int64) * fields["width"]
    _require(cells <= _MOST_CELLS, f"a field has over {_MOST_CELLS:,} cells")
    _require(neurons["field"] < len(fields), "a neuron is in a field that does not exist")
    _require(np.isin(np.arange(len(fields)), neurons["field"]), "a field has no neuron")
    _require((fields["role"] == Role.INTERNAL).any(), "it has no internal field")
    sources, targets = connections["source"], connections["target"]
    _require(np.maximum(sources, targets) < len(neurons), "a connection names a missing neuron")

    roles = fields["role"][neurons["field"]]
    _require(roles[sources] != Role.OUTPUT, "a connection starts at an output")
    _require(roles[targets] >= Role.INTERNAL, "a connection ends at an input")
    internal = roles == Role.INTERNAL
    _require(internal[sources] | internal[targets], "a connection joins an input to an output")
    crosses = neurons["field"][sources] != neurons["field"][targets]
    _require(crosses == (connections["reach"] == Reach.GLOBAL), "a connection has the wrong reach")
    patterned = connections["pattern"] > 0
    shifted = (connections["offset_y"] | connections["offset_x"]) != 0
    _require(crosses | ~(patterned | shifted), "a connection within a field has a detector")
    extended = (connections["extent_y"] | connections["extent_x"]) != 0
    _require(patterned | ~extended, "a connection has an extent but no pattern")
    _require(not (patterned.any() and shifted.any()), "it has both patterns and offsets")
    joints = connections[["source", "target", "reach", "offset_y", "offset_x"]].copy()
    joints["reach"] = np.minimum(joints["reach"], Reach.LATERAL)
    _require(len(np.unique(joints)) == len(joints), "two neurons are joined twice")
    _require(recurrent or not _has_cycle(sources, targets), "it is acyclic but has a cycle")


def _has_cycle(sources: NDArray[Any], targets: NDArray[Any]) -> bool:
    while len(sources) and not (fed := np.isin(sources, targets)).all():
        sources, targets = sources[fed], targets[fed]
    return len(sources) > 0


def _require(condition: Any, fault: str) -> None:
    if not np.all(condition):
        raise InputError(f"the genome is invalid: {fault}")
