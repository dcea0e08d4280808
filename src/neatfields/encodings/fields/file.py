"""A genome as it stands in a model file."""

import sys
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.encodings.fields.genome import CONNECTION, FIELD, NEURON, Reach, Role
from neatfields.encodings.fields.invariants import check
from neatfields.encodings.fields.patterns import PATTERNS
from neatfields.encodings.fields.stock import Genes, gather
from neatfields.network.activations import Activation
from neatfields.network.file import Weight
from neatfields.settings import ActivationName

Id = Annotated[int, Meta(ge=0, le=2**62)]
Place = Annotated[int, Meta(ge=0, le=10**8)]
Side = Annotated[int, Meta(ge=1, le=10**8)]
Focus = Annotated[int, Meta(ge=-127, le=127)]
Extent = Annotated[int, Meta(ge=0, le=3)]
Byte = Annotated[int, Meta(ge=0, le=255)]
Offset = Annotated[int, Meta(ge=-3, le=3)]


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
    halvings: Byte = 0
    patch_y: Byte = 0
    patch_x: Byte = 0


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
    check(gather([genes]), genome.recurrent)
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
