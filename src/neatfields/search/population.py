"""A population from one generation to the next, whoever works out its fitness."""

import math
import secrets
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.threads import Threads
from neatfields.encodings.registry import encoding_for
from neatfields.flock import Flock
from neatfields.model import Network
from neatfields.network.form import Networks
from neatfields.search.calibration import calibrated, inherited
from neatfields.search.effects import EffectTally
from neatfields.search.selection import Parents, Selection
from neatfields.search.species import SpeciesSelection
from neatfields.search.unspeciated import UnspeciatedSelection
from neatfields.settings import Settings
from neatfields.shapes import Interface


def seeded(settings: Settings) -> tuple[Settings, int]:
    seed = secrets.randbelow(2**31) if settings.seed is None else settings.seed
    return msgspec.structs.replace(settings, seed=seed), seed


class Population:
    """Call `breed`, evaluate the brood, call `judge` and `nominate`, and start again."""

    def __init__(
        self, interface: Interface, settings: Settings, seed: int, start: Sequence[Network] = ()
    ) -> None:
        self.threads = Threads(settings.workers)
        self.encoding = encoding_for(interface, settings, seed, [one.genome for one in start])
        self.interface = inherited(interface, start[0].interface) if start else interface
        self.selection: Selection = (
            SpeciesSelection(settings, self.encoding.rules, seed)
            if settings.selection == "species"
            else UnspeciatedSelection(settings, seed)
        )
        least = settings.effects_above
        self.sign = -1.0 if settings.minimize else 1.0
        self.effects = (
            None if least is None else EffectTally(self.encoding.operators, self.sign * least)
        )
        self.generation = 0  # How many have been judged.
        self.brood: Any = None
        self.parents = Parents.with_room(settings.population)
        self.fitness = np.zeros(settings.population)  # Of the last brood that was judged.
        self.merit = self.fitness  # What selection goes by: more is better, and length may cost.
        self.best_fitness = -self.sign * math.inf
        self._standing = False, -math.inf
        self._best: Network | None = None
        self._crowned: tuple[Any, int, Interface] | None = None
        self._compress = settings.compress
        self._worthless_length = 0
        self._calibrating = settings.scale_inputs and not start

    @property
    def solved(self) -> bool:
        return self._standing[0]

    def breed(self) -> None:
        if self.generation == 0:
            self.brood = self.encoding.found(self.threads)
            return
        indices, unchanged, mates = self.parents = self.selection.choose_parents(self.generation)
        self.brood = self.encoding.breed(
            self.brood, indices, unchanged, self.generation, self.threads, mates
        )

    def develop(self, indices: NDArray[np.int64]) -> Networks:
        return self.encoding.develop(self.brood, indices)

    def flock(self, indices: NDArray[np.int64] | None = None) -> Flock:
        chosen = np.arange(len(self.fitness)) if indices is None else indices
        genome_of = partial(self.encoding.stored, self.brood)
        return Flock(
            self.develop(chosen),
            self.interface,
            lambda index: genome_of(chosen[index]),
            self._calibrating,
        )

    def judge(self, fitness: NDArray[np.float64]) -> None:
        if self.effects and self.generation > 0:
            used, before = (
                self.encoding.operators_used(self.brood),
                self.fitness[self.parents.indices],
            )
            self.effects.add(used, self.sign * before, self.sign * fitness)
        self.fitness, self.merit = fitness, self._merit(fitness, slice(None))
        genomes = self.encoding.compared(self.brood)
        self.selection.rank(genomes, self.merit, self.generation, self.threads)
        self.generation += 1

    def calibrate(self, flock: Flock) -> None:
        """After the first generation, scale the inputs that it showed to be large."""
        if self._calibrating:
            self.interface, self._calibrating = calibrated(self.interface, flock.gauges), False

    def would_crown(self, index: int, solves: bool, fitness: float | None = None) -> bool:
        """Any solution is better than any other network, whatever their fitness."""
        merit = self.merit[index] if fitness is None else self._merit(fitness, index)
        return (solves, merit) > self._standing

    def nominate(self, index: int, solves: bool, fitness: float | None = None) -> None:
        """Make a member of the judged brood the run's best, if it is by `fitness` or by its own."""
        if self.would_crown(index, solves, fitness):
            self.best_fitness = float(self.fitness[index]) if fitness is None else fitness
            self._standing = bool(solves), float(self._merit(self.best_fitness, index))
            self._crowned, self._best = (self.brood, index, self.interface), None

    def best(self) -> Network | None:
        if self._best is None and self._crowned is not None:
            brood, index, interface = self._crowned
            developed = self.encoding.develop(brood, np.array([index]))
            self._best = Network(developed, interface, self.encoding.stored(brood, index))
        return self._best

    def _merit(self, fitness: Any, members: int | slice) -> Any:
        """With compression it falls in a straight line, to nothing at twice the first length."""
        merit = fitness if self.sign > 0 else -fitness
        if not self._compress:
            return merit
        lengths = self.encoding.gene_counts(self.brood)
        self._worthless_length = self._worthless_length or 2 * int(lengths.max())
        return merit - abs(merit) * (lengths[members] / self._worthless_length)
