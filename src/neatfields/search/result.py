"""What a run reports, as it goes and when it ends."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from neatfields.encodings.registry import genome_measures
from neatfields.model import Network
from neatfields.search.effects import Effects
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
    best: Callable[[], Network | None]  # Call it for the best network so far.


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

    @cached_property
    def measures(self) -> dict[str, float]:
        """What the papers report of a champion besides its fitness, such as new cases solved."""
        return self.task.measures(self.best) | genome_measures(self.best.genome, self.best.neurons)

    def __repr__(self) -> str:
        return (
            f"Result(solved={self.solved}, best_fitness={self.best_fitness:g}, "
            f"generations={self.generations}, evaluations={self.evaluations}, best={self.best})"
        )
