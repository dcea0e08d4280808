"""Run a whole search, or go on with one."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from neatfields.errors import InputError
from neatfields.presets import resolve
from neatfields.problems import naming
from neatfields.problems.naming import as_task
from neatfields.search import checkpoint
from neatfields.search.checkpoint import Checkpoint, blamed_on
from neatfields.search.folder import RunFolder, require_free
from neatfields.search.population import Population, seeded
from neatfields.search.result import Result
from neatfields.search.run import Run, Watcher
from neatfields.search.saving import restored
from neatfields.search.start import Start, champions_of
from neatfields.search.workers.pools import require_executor
from neatfields.settings import LIMITS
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
    callback: Watcher | None = None,
    executor: Any = None,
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
        out: A new or empty folder for the settings, the history, the champion and checkpoints.
        progress: Show the run on standard error.
        callback: Called with a `Status` after each generation. It may return True to stop the run.
        executor: Where to evaluate: a `concurrent.futures.Executor`, a Dask client, or the address
            of a Dask scheduler.
        **settings: Any setting, such as `seed`, `population`, `goal`, `generations` or `seconds`.
    """
    require_executor(executor)
    resolved = seeded(resolve(preset, **settings))
    problem = as_task(task, inputs, outputs).seeded(resolved.seed or 0)
    champions = champions_of(start)
    if out is not None:
        require_free(Path(out))
    with ExitStack() as stack:
        watchers = stack.enter_context(_watchers(progress, callback))
        population = Population(problem.interface, preset, resolved, champions)
        folder = None if out is None else stack.enter_context(closing(RunFolder(Path(out), True)))
        result = Run(problem, population, folder, executor).finish(watchers)
    return _advised(result, progress)


def resume(
    path: str | os.PathLike[str],
    task: Any = None,
    *,
    progress: bool = False,
    callback: Watcher | None = None,
    executor: Any = None,
    **settings: Any,
) -> Result:
    """Go on with the run in a folder, exactly as if it had never stopped.

    Args:
        path: What `evolve` was given as `out`.
        task: The run's task again, if that was an object such as a fitness function.
        progress: As for `evolve`.
        callback: As for `evolve`.
        executor: As for `evolve`. It need not be the same as before.
        **settings: Those to change. Limits count from the start of the run, and a new one lifts
            the others that are used up.
    """
    require_executor(executor)
    file = checkpoint.located(Path(path))
    if not file.is_file() or file.name != checkpoint.CHECKPOINT:
        raise InputError(f"{path} is not a run's folder: it has no {checkpoint.CHECKPOINT}")
    with (
        closing(RunFolder(file.parent, False)) as folder,
        _watchers(progress, callback) as watchers,
    ):
        saved = checkpoint.read(file)
        problem = _task_of(saved, file, task, folder.birthmark)
        population = restored(saved, file, _lifted(saved, settings) | settings)
        own, given = population.interface, problem.interface
        if (own.inputs, own.outputs, own.bias) != (given.inputs, given.outputs, given.bias):
            raise InputError(
                f"the run in {path} has inputs {own.inputs.described} and outputs "
                f"{own.outputs.described}, which do not fit {problem.name}: give its own task"
            )
        result = Run(problem.seeded(population.seed), population, folder, executor).finish(watchers)
    return _advised(result, progress)


def _task_of(saved: Checkpoint, file: Path, given: Any, birthmark: str) -> Task:
    if saved.run is None:
        raise InputError(f"{file} is from `Search.save`: open it with `Search.load`")
    source, parameters = saved.run.task.source, saved.run.task.parameters
    if given is None and not source:
        raise InputError(
            f"the task of {file.parent} was an object: give it again, as in "
            "`neatfields.resume(folder, task)`"
        )
    if given is None and not naming.names_code(source):
        with blamed_on(file):
            return naming.task(source, **parameters)
    if given is None and saved.run.birthmark != birthmark:
        raise InputError(
            f"{file.parent} was copied from elsewhere, and its task is the code {source!r}: "
            "if you trust that, give it as the task (--task)"
        )
    shapes = {"inputs": saved.interface.inputs, "outputs": saved.interface.outputs}
    is_function = saved.run.task_name == "function"
    problem = naming.task(source if given is None else given, **shapes if is_function else {})
    if problem.name != saved.run.task_name:
        raise InputError(
            f"the task of {file.parent} is {saved.run.task_name!r}, not {problem.name!r}: for "
            "another task, begin a new run with `start`"
        )
    return naming.task(problem, **parameters)


def _lifted(saved: Checkpoint, changes: dict[str, Any]) -> dict[str, None]:
    if not (saved.history and changes.keys() & LIMITS):
        return {}
    last = saved.history[-1]
    used = zip(LIMITS, (last.generation, last.evaluations, last.seconds), strict=True)
    return {
        name: None
        for name, amount in used
        if isinstance(limit := saved.settings.get(name), int | float) and amount >= limit
    }


@contextmanager
def _watchers(progress: bool, callback: Watcher | None) -> Iterator[list[Watcher]]:
    callbacks = [callback] if callback else []
    if not progress:
        yield callbacks
        return
    from neatfields.search.progress import display  # Rich is slow to import.

    with display() as show:
        yield [show, *callbacks]


def _advised(result: Result, progress: bool) -> Result:
    if progress and result.advice:
        print(result.advice, file=sys.stderr)
    return result
