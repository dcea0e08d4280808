"""What a run reports, as it goes and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from neatfields.encodings.registry import genome_measures
from neatfields.model import Network
from neatfields.search.advice import advice
from neatfields.search.effects import Effects
from neatfields.search.history import Generation
from neatfields.search.population import Population
from neatfields.settings import Settings
from neatfields.tasks.base import Task


class Status(NamedTuple):
    """A run after one of its generations."""

    generation: int
    best_fitness: float
    mean_fitness: float
    species: int
    evaluations: int
    seconds: float
    seconds_left: float  # Until a limit stops the run, at its pace so far.
    best: Callable[[], Network]  # Call it for the best network so far.


@dataclass(frozen=True)
class Result:
    best: Network
    best_fitness: float
    solved: bool
    generations: int
    evaluations: int  # Networks scored. On built-in tasks, elites and tests are left out.
    steps: int  # Network steps that those evaluations asked for.
    seconds: float  # Evolution alone, without importing and compiling.
    seed: int
    task: Task
    settings: Settings
    out: Path | None
    effects: dict[str, Effects]  # By operator, if the setting `effects_above` was given.
    history: list[Generation]  # Every one up to 2,000, and of a longer run evenly spaced ones.
    advice: str  # If the task is not solved: what stalled, and what to try.

    @classmethod
    def of(cls, population: Population, task: Task, out: Path | None) -> "Result":
        assert population.champion
        return cls(
            best=Network(*population.champion.network.contents),
            best_fitness=population.best_fitness,
            solved=population.solved,
            generations=population.generation,
            evaluations=population.evaluations,
            steps=population.steps,
            seconds=population.history.rows[-1].seconds,
            seed=population.seed,
            task=task,
            settings=population.settings,
            out=out,
            effects=population.effects.shares() if population.effects else {},
            history=population.history.rows,
            advice="" if population.solved else advice(population, out),
        )

    def _repr_png_(self) -> bytes:
        from neatfields import pictures

        return pictures.history(self).png()

    @cached_property
    def measures(self) -> dict[str, float]:
        """What the papers report of a champion besides its fitness, such as new cases solved."""
        return self.task.measures(self.best) | genome_measures(self.best.genome, self.best.neurons)

    def __repr__(self) -> str:
        return (
            f"Result(solved={self.solved}, best_fitness={self.best_fitness:g}, "
            f"generations={self.generations}, evaluations={self.evaluations}, best={self.best})"
        )
