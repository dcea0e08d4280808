"""A population from one generation to the next, whoever works out its fitness."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.threads import Threads
from neatfields.encodings.registry import StoredGenome, encoding_for
from neatfields.model import Network
from neatfields.network.form import Networks
from neatfields.search.species import Parents, SpeciesSelection
from neatfields.settings import Settings
from neatfields.shapes import Interface


class Population:
    """Call `breed`, evaluate the brood, call `judge`, and start again."""

    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        seed: int,
        start: Sequence[StoredGenome] = (),
    ) -> None:
        self.interface = interface
        self.threads = Threads(settings.workers)
        self.encoding = encoding_for(interface, settings, seed, start)
        self.selection = SpeciesSelection(settings, self.encoding.rules, seed)
        self.generation = 0  # How many have been judged.
        self.brood: Any = None
        size = settings.population
        self.parents = Parents(np.zeros(size, np.int64), np.zeros(size, np.bool_))
        self.fitness = np.zeros(size)  # Of the last brood that was judged.
        self.best_fitness = -math.inf
        self._best: tuple[Any, int] | None = None

    def breed(self) -> None:
        if self.generation == 0:
            self.brood = self.encoding.found(self.threads)
            return
        self.parents = self.selection.choose_parents(self.generation)
        self.brood = self.encoding.breed(self.brood, *self.parents, self.generation, self.threads)

    def develop(self, indices: NDArray[np.int64]) -> Networks:
        return self.encoding.develop(self.brood, indices)

    def judge(self, fitness: NDArray[np.float64], may_crown: bool = True) -> None:
        self.fitness = fitness
        self.selection.rank(
            self.encoding.compared(self.brood), fitness, self.generation, self.threads
        )
        if fitness[champion := int(fitness.argmax())] > self.best_fitness and may_crown:
            self.crown(champion)
        self.generation += 1

    def crown(self, index: int) -> None:
        """Make a member of the judged brood the run's best."""
        self._best, self.best_fitness = (self.brood, index), float(self.fitness[index])

    def best(self) -> Network | None:
        if self._best is None:
            return None
        brood, index = self._best
        developed = self.encoding.develop(brood, np.array([index]))
        return Network(developed, self.interface, self.encoding.stored(brood, index))
