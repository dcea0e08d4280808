"""Let a genome's internal fields follow its inputs and outputs to another size."""

import math

from msgspec.structs import replace

from neatfields.encodings.fields.file import FieldGene, StoredGenome
from neatfields.errors import require
from neatfields.shapes import Interface

Size = tuple[int, ...]

NO_FIELDS = (
    "this network has a weight for each cell, so it cannot be resized: evolve it with fields, as "
    "the preset 'default' does"
)


def resized(genome: StoredGenome, old: Interface, new: Interface) -> StoredGenome:
    """Each follows the input or output field that is most like it. A side of 1 stays 1."""
    before, after = (
        [grid[:2] for grid in (*side.inputs.grids, *side.outputs.grids)] for side in (old, new)
    )
    own = [(one.height, one.width) for one in genome.fields if one.role in ("input", "output")]
    require(own == before, NO_FIELDS)

    def followed(field: FieldGene) -> FieldGene:
        size = field.height, field.width
        port = min(range(len(before)), key=lambda index: _unlikeness(size, before[index]))
        height, width = (
            1 if side == 1 else max(round(side * now / then), 1)
            for side, then, now in zip(size, before[port], after[port], strict=True)
        )
        return replace(field, height=height, width=width)

    fields = [followed(one) if one.role == "internal" else one for one in genome.fields]
    return replace(genome, fields=fields)


def _unlikeness(one: Size, other: Size) -> float:
    return sum(abs(math.log(side / match)) for side, match in zip(one, other, strict=True))
