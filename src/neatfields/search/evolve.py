"""Run a whole search."""

import math
import os
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from neatfields.compiled.jit import compile_seconds
from neatfields.encodings.registry import StoredGenome
from neatfields.presets import resolve
from neatfields.search import folder
from neatfields.search.config import write_config
from neatfields.search.evaluation import evaluate
from neatfields.search.population import Population
from neatfields.search.result import Result, Status
from neatfields.search.start import Start, genomes_of
from neatfields.settings import DEFAULT_GENERATIONS, Settings
from neatfields.tasks.base import Task
from neatfields.tasks.registry import as_task


def evolve(
    task: str | Task,
    *,
    preset: str = "default",
    start: Start | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
    callback: Callable[[Status], object] | None = None,
    **settings: Any,
) -> Result:
    """Evolve a network until the task is solved or a limit is reached.

    Args:
        task: A task's name, or what `neatfields.task` returns.
        preset: The settings to start from.
        start: Earlier champions to make the first generation from: a result, a network, a model
            file, a run's folder, or a list of those. The task's fields may be of another size.
        out: A new or empty folder for the settings and the champion, `best.json`. The champion is
            saved even if the run is interrupted.
        progress: Show the run on standard error.
        callback: Called with a `Status` after each generation.
        **settings: Any setting, such as `seed`, `population`, `generations` or `seconds`.
    """
    resolved = resolve(preset, **settings)
    seed = secrets.randbelow(2**31) if resolved.seed is None else resolved.seed
    resolved = msgspec.structs.replace(resolved, seed=seed)
    problem = as_task(task).seeded(seed)
    champions = [] if start is None else genomes_of(start)
    if out is not None:
        folder.require_free(Path(out))

    with ExitStack() as stack:
        watchers = [callback] if callback else []
        if progress:
            from neatfields.search.progress import display  # Rich is slow to import.

            watchers.append(stack.enter_context(display()))
        run = _Run(problem, resolved, seed, champions)
        if out is not None:
            run.out = folder.claim(Path(out))
            write_config(run.out / folder.SETTINGS, preset, resolved, problem)
            stack.callback(run.save_champion)
        stack.callback(run.population.threads.close)
        while not run.is_over():
            run.advance()
            for watcher in watchers:
                watcher(run.status())
        return run.result()


class _Run:
    def __init__(
        self, task: Task, settings: Settings, seed: int, start: list[StoredGenome]
    ) -> None:
        self._started = time.perf_counter() - compile_seconds()
        self._task, self._settings, self._seed, self._goal = task, settings, seed, task.goal
        unlimited = math.inf if settings.seconds else DEFAULT_GENERATIONS
        self._generations = settings.generations or unlimited
        self.population = Population(task.interface, settings, seed, start)
        self.out: Path | None = None
        self._evaluations = self._steps = 0

    def advance(self) -> None:
        population = self.population
        population.breed()
        fitness, evaluations, steps, solvers = evaluate(population, self._task)
        self._evaluations += evaluations
        self._steps += steps
        population.judge(fitness)
        if self._task.tests_champions:
            self._test_a_champion()
            return
        candidates = np.array(solvers) if solvers else (fitness >= self._goal).nonzero()[0]
        if len(candidates):
            population.nominate(candidates[population.merit[candidates].argmax()], solves=True)

    def is_over(self) -> bool:
        if self.population.solved and not (self._settings.keep_going or self._settings.compress):
            return True
        generation, seconds = self.population.generation, self._settings.seconds
        out_of_time = seconds is not None and generation > 0 and self._seconds() >= seconds
        return generation >= self._generations or out_of_time

    def status(self) -> Status:
        population = self.population
        return Status(
            population.generation,
            population.best_fitness,
            float(population.fitness.mean()),
            population.selection.count,
            self._evaluations,
            self._seconds(),
        )

    def save_champion(self) -> None:
        if self.out and (best := self.population.best()):
            best.save(self.out / folder.CHAMPION)

    def result(self) -> Result:
        seconds, best = self._seconds(), self.population.best()
        assert best is not None
        return Result(
            best=best,
            best_fitness=self.population.best_fitness,
            solved=self.population.solved,
            generations=self.population.generation,
            evaluations=self._evaluations,
            steps=self._steps,
            seconds=seconds,
            seed=self._seed,
            task=self._task,
            settings=self._settings,
            out=self.out,
            effects=self.population.effects.shares() if self.population.effects else {},
        )

    def _test_a_champion(self) -> None:
        population = self.population
        index = population.selection.untested_champion(population.merit, population.generation - 1)
        if (
            index is not None
            and population.would_crown(index, solves=True)
            and self._task.passes(population.develop(np.array([index])))
        ):
            population.nominate(index, solves=True)

    def _seconds(self) -> float:
        return time.perf_counter() - compile_seconds() - self._started
