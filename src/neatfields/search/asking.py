"""Ask and tell: evolution inside your own loop."""

from typing import Any

from neatfields.errors import InputError
from neatfields.flock import Flock
from neatfields.model import Network
from neatfields.presets import resolve
from neatfields.search.population import Population, seeded
from neatfields.search.start import Start, champions_of
from neatfields.shapes import Interface, Shapes
from neatfields.validation import fitness_values

_STOPS = ("generations", "seconds", "keep_going")


class Search:
    """Call `ask` for a generation's networks, and `tell` their fitness, for as long as you like."""

    def __init__(
        self,
        inputs: Shapes,
        outputs: Shapes,
        *,
        preset: str = "default",
        start: Start | None = None,
        **settings: Any,
    ) -> None:
        if stops := [name for name in _STOPS if name in settings]:
            raise InputError(
                f"a Search has no use for {stops[0]!r}: your own loop decides when to stop"
            )
        self.settings, self.seed = seeded(resolve(preset, **settings))
        interface = Interface.of(inputs, outputs)
        self._population = Population(interface, self.settings, self.seed, champions_of(start))
        self._asked: Flock | None = None

    @property
    def generation(self) -> int:
        """How many generations have been told."""
        return self._population.generation

    @property
    def best(self) -> Network:
        """The network with the best fitness ever told."""
        if (best := self._population.best()) is None:
            raise InputError("there is no best network yet: call `ask` and `tell` first")
        return best

    @property
    def best_fitness(self) -> float:
        return self._population.best_fitness

    @property
    def solved(self) -> bool:
        """Whether `best_fitness` has reached the setting `goal`."""
        return self._population.solved

    def ask(self) -> Flock:
        """The whole generation, elites included. Until `tell`, asking again gives the same one."""
        if self._asked is None:
            self._population.breed()
            self._asked = self._population.flock()
        return self._asked

    def tell(self, fitness: Any) -> None:
        """One number for each network, in their order. After an error, nothing has changed."""
        if self._asked is None:
            raise InputError("there is no generation to tell of: call `ask` before each `tell`")
        population, goal = self._population, self.settings.goal
        population.judge(fitness_values(fitness, len(self._asked)))
        champion = int(population.merit.argmax())
        solves = goal is not None and population.sign * (population.fitness[champion] - goal) >= 0
        population.nominate(champion, solves)
        population.calibrate(self._asked)
        self._asked = None
