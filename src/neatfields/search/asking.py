"""Ask and tell: evolution inside your own loop."""

import os
from pathlib import Path
from typing import Any, Self

from neatfields.errors import InputError
from neatfields.flock import Flock
from neatfields.model import Network
from neatfields.presets import resolve
from neatfields.search import checkpoint
from neatfields.search.calibration import ranges_seen, restore_ranges
from neatfields.search.history import Generation
from neatfields.search.population import Population, seeded
from neatfields.search.saving import restored, snapshot
from neatfields.search.start import Start, champions_of
from neatfields.settings import STOPS
from neatfields.shapes import Interface, Shapes
from neatfields.validation import fitness_values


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
        _refuse_stops(settings)
        resolved, interface = seeded(resolve(preset, **settings)), Interface.of(inputs, outputs)
        self._begin(Population(interface, preset, resolved, champions_of(start)))

    def _begin(self, population: Population) -> None:
        self.settings, self.seed = population.settings, population.seed
        self._population, self._snapshot = population, snapshot(population)
        self._asked: Flock | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint. That may be between `ask` and `tell`, too."""
        saved = self._snapshot()
        saved.asked = None if self._asked is None else ranges_seen(self._asked.gauges)
        checkpoint.write(Path(path), saved)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **settings: Any) -> Self:
        """Go on exactly as the saved search would have, unless some settings are changed."""
        _refuse_stops(settings)
        search, file = cls.__new__(cls), checkpoint.located(Path(path))
        saved = checkpoint.read(file)
        search._begin(restored(saved, file, settings))
        if saved.asked is not None:
            with checkpoint.blamed_on(file):
                restore_ranges(saved.asked, search.ask().gauges)
        return search

    @property
    def history(self) -> list[Generation]:
        """Every generation up to 2,000, and of a longer search evenly spaced ones."""
        return self._population.history.rows

    @property
    def generation(self) -> int:
        """How many generations have been told."""
        return self._population.generation

    @property
    def best(self) -> Network:
        """The network with the best fitness ever told."""
        if self._population.champion is None:
            raise InputError("there is no best network yet: call `ask` and `tell` first")
        return self._population.champion.network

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
        population, count = self._population, len(self._asked)
        population.judge(fitness_values(fitness, count), count)
        population.nominate_fittest()
        population.calibrate(self._asked)
        population.conclude()
        self._asked, self._snapshot = None, snapshot(population)


def _refuse_stops(settings: dict[str, Any]) -> None:
    if stops := [name for name in STOPS if name in settings]:
        raise InputError(
            f"a Search has no use for {stops[0]!r}: your own loop decides when to stop"
        )
