"""What a population needs of a way to choose parents."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Genomes


class Parents(NamedTuple):
    indices: NDArray[np.int64]  # (population,): one for each child
    unchanged: NDArray[np.bool_]  # (population,): whether that child is an elite
    mates: NDArray[np.int64]  # (population,): a second parent that is no fitter, or the first again

    @classmethod
    def with_room(cls, population: int) -> "Parents":
        indices, mates = np.zeros((2, population), np.int64)
        return cls(indices, np.zeros(population, np.bool_), mates)


class Selection(Protocol):
    """Call `rank` on each generation, then `choose_parents`."""

    count: int  # Of species.

    def rank(
        self, genomes: Genomes, fitness: NDArray[np.float64], generation: int, threads: Threads
    ) -> None: ...

    def untested_champion(self, fitness: NDArray[np.float64], generation: int) -> int | None: ...

    def choose_parents(self, generation: int) -> Parents: ...
