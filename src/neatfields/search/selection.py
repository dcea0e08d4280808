"""What a population needs of a way to choose parents."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Genomes
from neatfields.tables import Tables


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

    def census(self) -> list[list[int]]:
        """The id and the size of each species."""

    def snapshot(self) -> Callable[[], Tables]:
        """Cheaply keeps the state after `rank`. Calling the result packs it for a checkpoint."""

    def restore(self, tables: Tables, genomes: Genomes, fitness: NDArray[np.float64]) -> None:
        """Go on from a checkpoint, whose population may be of another size than the next."""
