"""What a search needs of an encoding."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.records import Box
from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Genomes
from neatfields.network.form import Networks
from neatfields.settings import Settings
from neatfields.tables import Tables

Brood = TypeVar("Brood")


class Encoding(ABC, Generic[Brood]):
    """Works on a whole generation at a time, held in arrays of its own choosing: a brood."""

    operators: ClassVar[type[IntEnum]]
    rules: Box  # For comparing the genomes that `compared` returns.

    next_id: int  # For the next new gene.

    # Where a run begins: the ancestors, or the champions that it starts from.
    founders: Brood
    _from_champions: bool
    _settings: Settings

    def found(self, threads: Threads) -> Brood:
        """The first generation. It holds each champion once, unchanged."""
        members = np.arange(self._settings.population)
        founders = len(self.gene_counts(self.founders))
        unchanged = (members < founders) & self._from_champions
        return self.breed(self.founders, members % founders, unchanged, 0, threads)

    @abstractmethod
    def breed(
        self,
        brood: Brood,
        parents: NDArray[np.int64],
        unchanged: NDArray[np.bool_],
        generation: int,
        threads: Threads,
        mates: NDArray[np.int64] | None = None,
        /,
    ) -> Brood:
        """A child of each parent, crossed with its mate and mutated unless it stays unchanged."""

    @abstractmethod
    def compared(self, brood: Brood, /) -> Genomes:
        """What speciation compares."""

    @abstractmethod
    def operators_used(self, brood: Brood, /) -> NDArray[np.int64]:
        """Which of `operators` made each genome."""

    @abstractmethod
    def gene_counts(self, brood: Brood, /) -> NDArray[np.int64]:
        """The length of each genome, which compression works against."""

    @abstractmethod
    def link_bounds(self, brood: Brood, /) -> NDArray[np.int64]:
        """The most links that each network can have, known before it is developed."""

    @abstractmethod
    def develop(self, brood: Brood, indices: NDArray[np.int64], /) -> Networks:
        """The networks of some genomes. Threads may call this at the same time."""

    @abstractmethod
    def stored(self, brood: Brood, index: int, /) -> Any:
        """One genome in the form that a model file holds."""

    def neuron_grids(self) -> list[list[NDArray[np.int64]]]:
        """The first founder's internal fields. For each neuron of an element, its rows by cell."""
        return []

    @abstractmethod
    def packed(self, brood: Brood, /) -> Tables:
        """A brood in the form that a checkpoint holds."""

    @abstractmethod
    def unpacked(self, tables: Tables, next_id: int, /) -> Brood:
        """Go on from a checkpoint's brood, which is checked for all that the kernels rely on."""
