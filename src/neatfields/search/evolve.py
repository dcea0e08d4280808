"""Run a whole search."""

import math
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from neatfields.compiled.jit import compile_seconds
from neatfields.model import Network
from neatfields.presets import resolve
from neatfields.problems.naming import as_task
from neatfields.search import folder
from neatfields.search.config import write_config
from neatfields.search.judges import judge_for
from neatfields.search.population import Population, seeded
from neatfields.search.result import Result, Status
from neatfields.search.start import Start, champions_of
from neatfields.settings import DEFAULT_GENERATIONS, Settings
from neatfields.shapes import Shapes
from neatfields.tasks.base import Task


def evolve(
    task: Any,
    *,
    inputs: Shapes | None = None,
    outputs: Shapes | None = None,
    preset: str = "default",
    start: Start | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
    callback: Callable[[Status], object] | None = None,
    **settings: Any,
) -> Result:
    """Evolve a network until the task is solved or a limit is reached.

    If an exception or Ctrl-C ends the run, the best network so far is saved, and the exception
    gets a note of where and the attribute `best`.

    Args:
        task: Whatever `neatfields.task` takes, or a function from a network to its fitness.
        inputs: With a fitness function, the shape of the networks' inputs.
        outputs: The same for their outputs.
        preset: The settings to start from.
        start: Earlier champions to make the first generation from: a result, a network, a model
            file, a run's folder, or a list of those. The task's fields may be of another size.
        out: A new or empty folder for the settings and the champion, `best.json`.
        progress: Show the run on standard error.
        callback: Called with a `Status` after each generation. It may return True to stop the run.
        **settings: Any setting, such as `seed`, `population`, `goal`, `generations` or `seconds`.
    """
    resolved, seed = seeded(resolve(preset, **settings))
    problem = as_task(task, inputs, outputs).seeded(seed)
    champions = champions_of(start)
    if out is not None:
        folder.require_free(Path(out))

    with ExitStack() as stack:
        watchers = [callback] if callback else []
        if progress:
            from neatfields.search.progress import display  # Rich is slow to import.

            watchers.insert(0, stack.enter_context(display()))
        run = _Run(problem, resolved, seed, champions)
        stack.callback(run.judge.close)
        if out is not None:
            run.out = folder.claim(Path(out))
            write_config(run.out / folder.SETTINGS, preset, resolved, problem)
        try:
            while not run.is_over():
                run.population.breed()
                run.judge.judge()
                if watchers and _any_stops(watchers, run.status()):
                    break
            result = run.result()
            if run.out:
                result.best.save(run.out / folder.CHAMPION)
        except BaseException as error:
            run.rescue(error)
            raise
        return result


def _any_stops(watchers: list[Callable[[Status], object]], status: Status) -> bool:
    answers = [watcher(status) for watcher in watchers]
    return any(answer is True or answer is np.True_ for answer in answers)


class _Run:
    def __init__(self, task: Task, settings: Settings, seed: int, start: list[Network]) -> None:
        self._started = time.perf_counter() - compile_seconds()
        self._task, self._settings, self._seed = task, settings, seed
        unlimited = math.inf if settings.seconds else DEFAULT_GENERATIONS
        self._generations = settings.generations or unlimited
        self.population = Population(task.interface, settings, seed, start)
        self.judge = judge_for(task, settings, self.population)
        self.out: Path | None = None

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
            self.judge.evaluations,
            self._seconds(),
            population.best,
        )

    def result(self) -> Result:
        seconds, best = self._seconds(), self.population.best()
        assert best is not None
        return Result(
            best=best,
            best_fitness=self.population.best_fitness,
            solved=self.population.solved,
            generations=self.population.generation,
            evaluations=self.judge.evaluations,
            steps=self.judge.steps,
            seconds=seconds,
            seed=self._seed,
            task=self._task,
            settings=self._settings,
            out=self.out,
            effects=self.population.effects.shares() if self.population.effects else {},
        )

    def rescue(self, error: BaseException) -> None:
        """Keep the best network so far, in the run's folder or failing that in a temporary one."""
        if (best := self.population.best()) is None:
            return
        with suppress(AttributeError):
            error.best = best  # type: ignore[attr-defined]
        for place in [self.out, None] if self.out else [None]:
            with suppress(OSError):
                path = (place or Path(tempfile.mkdtemp(prefix="neatfields-"))) / folder.CHAMPION
                best.save(path)
                error.add_note(f"The best network so far is in {path}")
                return

    def _seconds(self) -> float:
        return time.perf_counter() - compile_seconds() - self._started
