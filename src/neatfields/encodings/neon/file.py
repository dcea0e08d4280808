"""A NEON genome as it stands in a model file."""

from typing import Annotated

import msgspec
from msgspec import Meta

from neatfields.encodings.fields.file import Id
from neatfields.encodings.neon.program import MOST_OPERATIONS
from neatfields.errors import InputError
from neatfields.settings import ActivationName, Settings


class Gene(msgspec.Struct, forbid_unknown_fields=True):
    id: Id
    key: Id
    volume: Annotated[int, Meta(ge=0)]
    time: Annotated[int, Meta(ge=0, le=2**30)]


class Recipe(msgspec.Struct, forbid_unknown_fields=True):
    """The settings that decide what a gene means."""

    connect_rate: float
    self_connect_rate: float
    split_rate: float
    toggle_rate: float
    enable_rate: float
    weight_reset_chance: float
    weight_share: float
    weight_step: float
    weight_limit: float
    activations: tuple[ActivationName, ...]
    recurrent: bool
    output_activation: ActivationName

    @classmethod
    def of(cls, settings: Settings) -> "Recipe":
        return cls(*(getattr(settings, name) for name in cls.__struct_fields__))


class StoredProgram(msgspec.Struct, tag_field="encoding", tag="neon", forbid_unknown_fields=True):
    inputs: int
    outputs: int
    recipe: Recipe
    genes: Annotated[list[Gene], Meta(min_length=1)]


def check(program: StoredProgram) -> None:
    earliest, *others = program.genes
    if (volume := sum(gene.volume for gene in program.genes)) > MOST_OPERATIONS:
        raise InputError(
            f"its genes have a volume of {volume:,}, and the limit is {MOST_OPERATIONS:,}"
        )
    if earliest.volume != 0 or any(gene.volume == 0 for gene in others):
        raise InputError("the earliest gene must have volume 0, and all others more")
    if any(gene.time >= later.time for gene, later in zip(program.genes, others, strict=False)):
        raise InputError("its genes are not in order of time")
