"""What a population needs of a way to make the next generation."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.threads import Threads
from neatfields.encodings.base import Encoding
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


class Selection(ABC):
    """Call `breed`, evaluate the brood, call `rank`, and repeat."""

    @abstractmethod
    def breed(
        self, encoding: Encoding[Any], brood: Any, generation: int, threads: Threads
    ) -> tuple[Any, Parents | None]:
        """The next brood, and its parents in the last one if it has any."""

    @abstractmethod
    def rank(
        self, genomes: Genomes, fitness: NDArray[np.float64], generation: int, threads: Threads
    ) -> None: ...

    @abstractmethod
    def untested_champion(self, fitness: NDArray[np.float64], generation: int) -> int | None: ...

    @abstractmethod
    def census(self) -> list[list[int]]:
        """The id and the size of each species."""

    @abstractmethod
    def snapshot(self) -> Callable[[], Tables]:
        """Cheaply keeps the state after `rank`. Calling the result packs it for a checkpoint."""

    @abstractmethod
    def restore(self, tables: Tables, genomes: Genomes, fitness: NDArray[np.float64]) -> None:
        """Go on from a checkpoint, whose population may be of another size than the next."""


class ParentSelection(Selection):
    """The papers' way: each child is a mutated copy of a chosen parent."""

    @abstractmethod
    def choose_parents(self, generation: int) -> Parents: ...

    def breed(
        self, encoding: Encoding[Any], brood: Any, generation: int, threads: Threads
    ) -> tuple[Any, Parents | None]:
        if generation == 0:
            return encoding.found(threads), None
        indices, unchanged, mates = parents = self.choose_parents(generation)
        return encoding.breed(brood, indices, unchanged, generation, threads, mates), parents
