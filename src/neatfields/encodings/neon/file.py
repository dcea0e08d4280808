"""A NEON genome as it stands in a model file."""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.encodings.fields.file import Id
from neatfields.encodings.fields.stock import starts_of
from neatfields.encodings.neon.program import GENE, MOST_OPERATIONS, SPAN
from neatfields.errors import require
from neatfields.settings import ActivationName, Meaning


class Gene(msgspec.Struct, forbid_unknown_fields=True):
    id: Id
    key: Id
    volume: Annotated[int, Meta(ge=0)]
    time: Annotated[int, Meta(ge=0, le=2**30)]


class Recipe(Meaning):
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


class StoredProgram(msgspec.Struct, tag_field="encoding", tag="neon", forbid_unknown_fields=True):
    inputs: int
    outputs: int
    recipe: Recipe
    genes: Annotated[list[Gene], Meta(min_length=1)]


def check(program: StoredProgram) -> None:
    _require_few(sum(gene.volume for gene in program.genes))
    spans = np.zeros(1, SPAN)
    spans["count"] = len(program.genes)
    complete(spans, np.array([msgspec.structs.astuple(gene) for gene in program.genes], GENE))


def complete(spans: NDArray[Any], genes: NDArray[Any]) -> None:
    """Check programs that lie end to end, and fill in their spans from their counts."""
    firsts = spans["first"] = starts_of(spans["count"], len(genes), "genes")
    is_earliest = np.isin(np.arange(len(genes)), firsts)
    require(
        np.sign(genes["volume"]) == ~is_earliest,
        "the earliest gene must have volume 0, and all others more",
    )
    spans["volume"] = np.add.reduceat(genes["volume"], firsts, dtype=np.int64)
    _require_few(int(spans["volume"].max()))
    for name, most in ("id", 2**62), ("key", 2**62), ("time", 2**30):
        require((genes[name] >= 0) & (genes[name] <= most), f"a gene's {name} is out of range")
    require((np.diff(genes["time"]) > 0) | is_earliest[1:], "its genes are not in order of time")


def _require_few(volume: int) -> None:
    fault = f"its genes have a volume of {volume:,}, and the limit is {MOST_OPERATIONS:,}"
    require(volume <= MOST_OPERATIONS, fault)
