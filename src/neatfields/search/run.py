"""The loop of a run, with its limits, its watchers and its checkpoints."""

import math
import shlex
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from neatfields.errors import SaveError
from neatfields.model import CHAMPION
from neatfields.model_file import TaskNote
from neatfields.search.checkpoint import Checkpoint, StoredRun
from neatfields.search.config import write_config
from neatfields.search.folder import RunFolder
from neatfields.search.history import Generation
from neatfields.search.judges import judge_for
from neatfields.search.population import Population
from neatfields.search.result import Result, Status
from neatfields.search.saving import snapshot
from neatfields.settings import limits_of
from neatfields.tasks.base import Task

Watcher = Callable[[Status], object]

# A checkpoint is written when one more generation like the last would take the gap past this.
_SECONDS_BETWEEN_CHECKPOINTS = 4.0


class Terminated(SystemExit):
    """The process got SIGTERM."""


class Run:
    def __init__(
        self, task: Task, population: Population, folder: RunFolder | None, executor: Any
    ) -> None:
        self._task, self._population, self._folder = task, population, folder
        self._limits = limits_of(population.settings)
        self._judge = judge_for(task, population, executor)
        if task.reference:
            population.task_note = TaskNote(task.reference, task.parameters)
        self._snapshot = snapshot(population)
        self._saved_at = self._concluded_at = population.seconds

    def finish(self, watchers: list[Watcher]) -> Result:
        population, folder = self._population, self._folder
        with ExitStack() as stack:
            stack.callback(self._judge.close)
            try:
                if folder:
                    stack.enter_context(_stopping_at_sigterm())
                    settings = population.preset, population.settings, self._task
                    folder.begin(self._checkpoint(), partial(write_config, *settings))
                    population.seconds = self._saved_at
                self._loop(watchers)
                result = Result.of(population, self._task, folder.path if folder else None)
                if folder and folder.saved_generation != population.generation:
                    folder.save(self._checkpoint())
            except BaseException as error:
                self._rescue(error)
                raise
        return result

    def _loop(self, watchers: list[Watcher]) -> None:
        population, settings = self._population, self._population.settings
        row = population.history.latest
        while not (row and self._share_done(row) >= 1):
            if population.solved and not (settings.keep_going or settings.compress):
                return
            population.breed()
            self._judge.judge()
            row = population.conclude()
            if self._folder:
                self._keep(self._folder, row)
            if watchers:
                status = self._status(row)
                answers = [watcher(status) for watcher in watchers]
                if any(answer is True or answer is np.True_ for answer in answers):
                    return

    def _share_done(self, row: Generation) -> float:
        generations, evaluations, seconds = self._limits
        return max(
            row.generation / generations, row.evaluations / evaluations, row.seconds / seconds
        )

    def _status(self, row: Generation) -> Status:
        assert self._population.champion
        best = self._population.champion.network
        return Status(
            row.generation,
            row.best_fitness,
            row.mean_fitness,
            row.species,
            row.evaluations,
            row.seconds,
            row.seconds * max(1 / (self._share_done(row) or math.ulp(1)) - 1, 0),
            lambda: best,
        )

    def _keep(self, folder: RunFolder, row: Generation) -> None:
        folder.unsaved.append(row)
        self._snapshot = snapshot(self._population)
        next_end = 2 * row.seconds - self._concluded_at
        self._concluded_at = row.seconds
        if next_end - self._saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
            folder.save(self._checkpoint())
            self._saved_at = row.seconds

    def _checkpoint(self) -> Checkpoint:
        assert self._folder
        saved, task = self._snapshot(), self._task
        note = TaskNote(task.origin or task.reference or "", task.parameters)
        saved.run = StoredRun(task.name, note, self._folder.birthmark)
        return saved

    def _rescue(self, error: BaseException) -> None:
        """Keep all that can be kept, and say in the error where it is."""
        folder, champion = self._folder, self._population.champion
        self._population.threads.close()
        if folder and folder.saved_generation is not None:
            if not isinstance(error, SaveError):
                try:
                    folder.save(self._checkpoint())
                except SaveError as failure:
                    error.add_note(f"Then a checkpoint failed: {failure}")
            error.add_note(
                f"The last good checkpoint is of generation {folder.saved_generation:,}: go on "
                f"with `neatfields resume {shlex.quote(str(folder.path))}`."
            )
        if champion is None:
            return
        with suppress(AttributeError):
            error.best = champion.network  # type: ignore[attr-defined]
        for place in [folder.path, None] if folder else [None]:
            with suppress(OSError):
                path = (place or Path(tempfile.mkdtemp(prefix="neatfields-"))) / CHAMPION
                champion.network.save(path)
                error.add_note(f"The best network so far is in {path}")
                return


@contextmanager
def _stopping_at_sigterm() -> Iterator[None]:
    """Unless the program handles the signal itself, it then ends a run as Ctrl-C does."""

    def stop(number: int, _: object) -> None:
        raise Terminated(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
