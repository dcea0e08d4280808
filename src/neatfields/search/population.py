"""A population from one generation to the next, whoever works out its fitness."""

import math
import secrets
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import compile_seconds
from neatfields.compiled.threads import Threads
from neatfields.encodings.registry import encoding_for
from neatfields.flock import Flock
from neatfields.model import Network
from neatfields.model_file import TaskNote
from neatfields.network.form import Networks
from neatfields.search.calibration import calibrated, inherited
from neatfields.search.effects import EffectTally
from neatfields.search.history import Generation, History
from neatfields.search.lineages.selection import Lineages
from neatfields.search.selection import Parents, Selection
from neatfields.search.species import SpeciesSelection
from neatfields.search.unspeciated import UnspeciatedSelection
from neatfields.settings import Settings
from neatfields.shapes import Interface


def seeded(settings: Settings) -> Settings:
    seed = secrets.randbelow(2**31) if settings.seed is None else settings.seed
    return msgspec.structs.replace(settings, seed=seed)


class Champion(NamedTuple):
    """The best network so far. Any solution is better than any other network."""

    network: Network
    fitness: float
    solves: bool
    merit: float
    generation: int


class Population:
    """Call `breed`, evaluate the brood, call `judge`, `nominate` and `conclude`, and repeat."""

    def __init__(
        self, interface: Interface, preset: str, settings: Settings, start: Sequence[Network] = ()
    ) -> None:
        assert settings.seed is not None
        self.seconds = 0.0
        self.preset, self.settings, self.seed, self.start = preset, settings, settings.seed, start
        self.threads = Threads(settings.workers)
        self.encoding = encoding_for(interface, settings, self.seed, [one.genome for one in start])
        self.interface = inherited(interface, [one.interface for one in start])
        self.selection = self._selection(interface)
        least = settings.effects_above
        self.sign = -1.0 if settings.minimize else 1.0
        self.effects = (
            None if least is None else EffectTally(self.encoding.operators, self.sign * least)
        )
        self.goal = settings.goal
        self.task_note: TaskNote | None = None
        self.generation = self.evaluations = self.steps = 0  # So many have been judged.
        self.brood: Any = None
        self.parents: Parents | None = None
        self.fitness = np.zeros(settings.population)  # Of the last brood that was judged.
        self.merit = self.fitness  # What selection goes by: more is better, and length may cost.
        self.champion: Champion | None = None
        self.history = History.of([])
        self.worthless_length = 0
        self.calibrating = settings.scale_inputs and not start

    @property
    def seconds(self) -> float:
        """Of evolution, without compiling."""
        return time.perf_counter() - compile_seconds() - self._started

    @seconds.setter
    def seconds(self, elapsed: float) -> None:
        self._started = time.perf_counter() - compile_seconds() - elapsed

    @property
    def solved(self) -> bool:
        return self.champion is not None and self.champion.solves

    @property
    def best_fitness(self) -> float:
        return self.champion.fitness if self.champion else -self.sign * math.inf

    def reaches_goal(self, fitness: float) -> bool:
        return self.goal is not None and bool(self.sign * fitness >= self.sign * self.goal)

    def breed(self) -> None:
        self.brood, self.parents = self.selection.breed(
            self.encoding, self.brood, self.generation, self.threads
        )

    def develop(self, indices: NDArray[np.int64]) -> Networks:
        return self.encoding.develop(self.brood, indices)

    def flock(self, indices: NDArray[np.int64] | None = None) -> Flock:
        chosen = np.arange(self.settings.population) if indices is None else indices
        genome_of = partial(self.encoding.stored, self.brood)
        return Flock(
            self.develop(chosen),
            self.interface,
            lambda index: genome_of(chosen[index]),
            self.calibrating,
        )

    def judge(self, fitness: NDArray[np.float64], evaluations: int, steps: int = 0) -> None:
        if self.effects and self.parents:
            used, before = (
                self.encoding.operators_used(self.brood),
                self.fitness[self.parents.indices],
            )
            self.effects.add(used, self.sign * before, self.sign * fitness)
        self.fitness, self.merit = fitness, self.merit_of(fitness, slice(None))
        genomes = self.encoding.compared(self.brood)
        self.selection.rank(genomes, self.merit, self.generation, self.threads)
        self.generation += 1
        self.evaluations += evaluations
        self.steps += steps

    def calibrate(self, flock: Flock) -> None:
        """After the first generation, scale the inputs that it showed to be large."""
        if self.calibrating:
            self.interface, self.calibrating = calibrated(self.interface, flock.gauges), False

    def would_crown(self, index: int, solves: bool, fitness: float | None = None) -> bool:
        merit = self.merit[index] if fitness is None else self.merit_of(fitness, index)
        return self.champion is None or (solves, merit) > self.champion[2:4]

    def nominate(self, index: int, solves: bool, fitness: float | None = None) -> None:
        """Make a member of the judged brood the run's best, if it is by `fitness` or by its own."""
        if self.would_crown(index, solves, fitness):
            fitness = float(self.fitness[index]) if fitness is None else fitness
            genome = partial(self.encoding.stored, self.brood, index)
            developed = self.develop(np.array([index]))
            network = Network(developed, self.interface, genome, self.task_note)
            merit = float(self.merit_of(fitness, index))
            self.champion = Champion(network, fitness, bool(solves), merit, self.generation)

    def nominate_fittest(self) -> None:
        """For fitness that is taken at its word."""
        self.nominate(int(self.merit.argmax()), solves=False)
        if self.reaches_goal(self._top_fitness()):
            assert self.goal is not None
            (solvers,) = (self.sign * self.fitness >= self.sign * self.goal).nonzero()
            self.nominate(solvers[self.merit[solvers].argmax()], solves=True)

    def conclude(self) -> Generation:
        assert self.champion
        best, census = self.champion.network, self.selection.census()
        row = Generation(
            self.generation,
            self.champion.fitness,
            best.neurons,
            best.connections,
            self._top_fitness(),
            float(np.add.reduce(self.fitness / len(self.fitness))),
            len(census),
            self.evaluations,
            self.steps,
            self.seconds,
            census,
        )
        self.history = self.history.followed_by(row)
        return row

    def merit_of(self, fitness: Any, members: int | slice) -> Any:
        """With compression it falls in a straight line, to nothing at twice the first length."""
        merit = fitness if self.sign > 0 else -fitness
        if not self.settings.compress:
            return merit
        lengths = self.encoding.gene_counts(self.brood)
        self.worthless_length = self.worthless_length or 2 * int(lengths.max())
        return merit - abs(merit) * (lengths[members] / self.worthless_length)

    def _selection(self, interface: Interface) -> Selection:
        if self.settings.selection == "lineages":
            return Lineages(interface, self.settings, self.seed, self.encoding, len(self.start))
        if self.settings.selection == "species":
            return SpeciesSelection(self.settings, self.encoding.rules, self.seed)
        return UnspeciatedSelection(self.settings, self.seed)

    def _top_fitness(self) -> float:
        return self.fitness.item(self.fitness.argmax() if self.sign > 0 else self.fitness.argmin())
