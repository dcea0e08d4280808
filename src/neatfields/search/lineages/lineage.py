"""One structure, the distribution over its weights, and whether that still gains."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.stock import Genes
from neatfields.search.lineages import structure
from neatfields.search.lineages.builder import Places
from neatfields.search.lineages.strategy import Strategy

# An epoch lasts the longer of: some generations and some for each weight; a part of the age.
EPOCH_GENERATIONS, EPOCH_SAMPLES_PER_WEIGHT, EPOCH_PART_OF_AGE = 10, 3, 0.25
LEAST_GAIN = 0.01  # In an epoch, as a part of all that the lineage has gained.
SCOUT_GENERATIONS = 64
LEAST_WARMTH = 0.05  # A grown lineage's steps are at least this part of first steps.

UNKNOWN = float(np.finfo(np.float64).min)


class Origin(IntEnum):
    GROWN = 0
    SMALL = 1
    LARGE = 2
    SCOUT = 3


@dataclass
class Lineage:
    genes: Genes
    strategy: Strategy
    origin: Origin
    id: int = 0
    age: int = 0  # In generations, with those of the lineage that it grew from.
    outset: float = UNKNOWN  # The median fitness of its first generation.
    level: float = UNKNOWN  # The median of `tops` in its best epoch.
    record: float = UNKNOWN
    tops: list[float] = field(default_factory=list)  # The best of each generation of this epoch.

    @classmethod
    def scattered(
        cls, genes: Genes, origin: Origin, shift: NDArray[np.float64] | float, spread: float
    ) -> "Lineage":
        """Both `shift` and `spread` are in terms of each weight's scale."""
        scales = structure.scales(genes)
        centre = genes.connections["weight"] + shift * scales
        return cls(genes, Strategy.around(centre, spread * scales), origin)

    @property
    def central_genes(self) -> Genes:
        connections = self.genes.connections.copy()
        connections["weight"] = self.strategy.centre
        return self.genes._replace(connections=connections)

    def continued(self, genes: Genes, kept: Places) -> "Lineage":
        """Go on with other genes, whose first connections are those `kept` of this lineage's."""
        old, scales = self.strategy, structure.scales(genes)
        warmth = float(np.median(old.deviations / structure.scales(self.genes))) + 1e-12
        heat = max(1.0, LEAST_WARMTH / warmth)
        size = min(warmth * heat, 1.0)
        deviations = scales.copy()
        deviations[: len(kept)] = old.deviations[kept] * heat / size
        new = Strategy.around(genes.connections["weight"].astype(np.float64), deviations)
        if new.is_full and new.shape[: len(kept), : len(kept)].shape == old.shape.shape:
            new.shape[: len(kept), : len(kept)] = old.shape * (old.size * heat / size)
        new.size[0] = size
        return Lineage(genes, new, Origin.GROWN, age=self.age, outset=self.outset)

    def copy(self) -> "Lineage":
        """Made in every generation, where `dataclasses.replace` would show in the time."""
        past = self.id, self.age, self.outset, self.level, self.record, self.tops.copy()
        return Lineage(self.genes, self.strategy.copy(), self.origin, *past)

    def stalls(self, top: float, median: float, members: int) -> bool:
        """Note a generation's fitness. Only differences' ratios count, so any scale will do."""
        if self.age == 0:
            self.outset = median
        self.age, self.record = self.age + 1, max(self.record, top)
        if self.origin == Origin.SCOUT and self.age >= SCOUT_GENERATIONS:
            return True
        self.tops.append(top)
        least = EPOCH_GENERATIONS + EPOCH_SAMPLES_PER_WEIGHT * len(self.strategy.centre) / members
        if len(self.tops) < math.ceil(max(least, EPOCH_PART_OF_AGE * self.age)):
            return False
        earlier, level, self.tops = self.level, sorted(self.tops)[len(self.tops) // 2], []
        self.level = max(earlier, level)
        return not self.exceeds(earlier, LEAST_GAIN)

    def exceeds(self, level: float, part: float) -> bool:
        return self.level - level > part * abs(self.level - self.outset)
