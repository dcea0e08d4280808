"""Rank and tournament selection, with which Inden (2008) compares speciation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.random import Purpose
from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Genomes
from neatfields.search.ranking import Ranking
from neatfields.search.selection import Parents, ParentSelection
from neatfields.settings import Settings
from neatfields.tables import Tables, column_of, records_of


class UnspeciatedSelection(ParentSelection):
    def __init__(self, settings: Settings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._ranking = Ranking.with_room(0)
        self._tested: list[float] = []

    def rank(
        self, genomes: Genomes, fitness: NDArray[np.float64], generation: int, threads: Threads
    ) -> None:
        self._ranking = Ranking.with_room(len(fitness)).sort(fitness)

    def untested_champion(self, fitness: NDArray[np.float64], generation: int) -> int | None:
        """The best, unless its like was tested just before."""
        champion = int(self._ranking.order[0])
        previous, self._tested = self._tested, [float(fitness[champion])]
        return champion if self._tested != previous else None

    def choose_parents(self, generation: int) -> Parents:
        generator = np.random.default_rng([self._seed, Purpose.SELECTION, generation])
        size, rivals = self._settings.population, len(self._ranking.order)
        elites = min(self._settings.elites, size // 2, rivals)
        births = size - elites
        if self._settings.selection == "tournament":
            places = generator.integers(rivals, size=(self._settings.tournament_size, births)).min(
                axis=0
            )
        else:
            # One spin of a wheel with evenly spaced pointers. The odds fall in a straight line
            # from twice the average to nothing, so the share of the best x is 1 - (1 - x)^2.
            pointers = (np.arange(births) + generator.random()) / births
            places = (rivals * (1 - np.sqrt(1 - pointers))).astype(np.int64).clip(max=rivals - 1)
        crossed = generator.random(births) < self._settings.crossover_chance
        pairs = np.sort([places, np.where(crossed, generator.permutation(places), places)], axis=0)
        # Elites come last, so that they lose ties and neutral changes can spread.
        chosen, mates = (self._ranking.order[np.append(side, np.arange(elites))] for side in pairs)
        return Parents(chosen, np.arange(size) >= births, mates)

    def census(self) -> list[list[int]]:
        return [[0, len(self._ranking.order)]]

    def snapshot(self) -> Callable[[], Tables]:
        tested = self._tested
        return lambda: {"tested": {"fitness": column_of(np.array(tested, np.float64))}}

    def restore(self, tables: Tables, genomes: Genomes, fitness: NDArray[np.float64]) -> None:
        tested = records_of(tables, "tested", np.dtype([("fitness", np.float64)]))
        self._tested = tested["fitness"].tolist()
        self.rank(genomes, fitness, 0, Threads())
