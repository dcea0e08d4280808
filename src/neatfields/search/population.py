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
from neatfields.search.effects import EffectTally
from neatfields.search.selection import Parents, Selection
from neatfields.search.species import SpeciesSelection
from neatfields.search.unspeciated import UnspeciatedSelection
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
        self.selection: Selection = (
            SpeciesSelection(settings, self.encoding.rules, seed)
            if settings.selection == "species"
            else UnspeciatedSelection(settings, seed)
        )
        least = settings.effects_above
        self.effects = None if least is None else EffectTally(self.encoding.operators, least)
        self._compress = settings.compress
        self._worthless_length = 0
        self.generation = 0  # How many have been judged.
        self.brood: Any = None
        size = settings.population
        self.parents = Parents(np.zeros(size, np.int64), np.zeros(size, np.bool_))
        self.fitness = np.zeros(size)  # Of the last brood that was judged.
        self.merit = self.fitness  # What selection goes by: the fitness, less any cost of length.
        self.best_fitness = -math.inf
        self._standing = False, -math.inf
        self._best: tuple[Any, int] | None = None

    @property
    def solved(self) -> bool:
        return self._standing[0]

    def breed(self) -> None:
        if self.generation == 0:
            self.brood = self.encoding.found(self.threads)
            return
        self.parents = self.selection.choose_parents(self.generation)
        self.brood = self.encoding.breed(self.brood, *self.parents, self.generation, self.threads)

    def develop(self, indices: NDArray[np.int64]) -> Networks:
        return self.encoding.develop(self.brood, indices)

    def judge(self, fitness: NDArray[np.float64]) -> None:
        if self.effects and self.generation > 0:
            used = self.encoding.operators_used(self.brood)
            self.effects.add(used, self.fitness[self.parents.indices], fitness)
        self.fitness = fitness
        self.merit = self._rewarding_shortness(fitness) if self._compress else fitness
        genomes = self.encoding.compared(self.brood)
        self.selection.rank(genomes, self.merit, self.generation, self.threads)
        self.nominate(int(self.merit.argmax()), solves=False)
        self.generation += 1

    def would_crown(self, index: int, solves: bool) -> bool:
        """Any solution is better than any other network, whatever their fitness."""
        return (solves, self.merit[index]) > self._standing

    def nominate(self, index: int, solves: bool) -> None:
        """Make a member of the judged brood the run's best, if it is."""
        if self.would_crown(index, solves):
            self._standing = solves, float(self.merit[index])
            self._best, self.best_fitness = (self.brood, index), float(self.fitness[index])

    def best(self) -> Network | None:
        if self._best is None:
            return None
        brood, index = self._best
        developed = self.encoding.develop(brood, np.array([index]))
        return Network(developed, self.interface, self.encoding.stored(brood, index))

    def _rewarding_shortness(self, fitness: NDArray[np.float64]) -> NDArray[np.float64]:
        """Falls in a straight line with length, to nothing at twice the longest first genome."""
        lengths = self.encoding.gene_counts(self.brood)
        self._worthless_length = self._worthless_length or 2 * int(lengths.max())
        return fitness - abs(fitness) * (lengths / self._worthless_length)
