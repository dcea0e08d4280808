"""`neatfields run` and `resume`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neatfields.errors import InputError
from neatfields.model import CHAMPION
from neatfields.presets import resolve
from neatfields.problems.naming import task
from neatfields.search import folder
from neatfields.search.config import parsed_assignments, read_config
from neatfields.search.evolve import evolve, resume
from neatfields.search.result import Result
from neatfields.search.run import Terminated
from neatfields.settings import Settings
from neatfields.tasks.base import Task
from neatfields.validation import checked

_SHAPES = ("inputs", "outputs")  # Without which a fitness function is no task.
_REPORTED = ("solved", "generations", "evaluations", "steps", "best_fitness", "seconds", "seed")


def run_task(
    name: str,
    config: Path | None,
    assignments: list[str],
    options: dict[str, Any],
    start: list[Path] | None,
    out: Path | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    problem, settings = configured(name, config, assignments, options)
    preset = settings.pop("preset", "default")
    resolve(preset, **settings)  # Or `--set out=...` would pass for one of evolve's arguments.
    out = out or folder.unused(problem.name)
    with explaining_stops():
        result = evolve(
            problem,
            preset=preset,
            start=start,
            out=out,
            progress=True,
            executor=scheduler,
            **settings,
        )
    _print(result, out, as_json)


def resume_run(
    out: Path,
    name: str | None,
    assignments: list[str],
    options: dict[str, Any],
    scheduler: str | None,
    as_json: bool,
) -> None:
    settings, parameters = parsed_assignments(assignments)
    if parameters:
        raise InputError("a task cannot change within a run: begin a new one with --start")
    with explaining_stops():
        changes = checked("setting", settings | options, Settings)
        result = resume(out, name, progress=True, executor=scheduler, **changes)
    _print(result, result.out or out, as_json)


def configured(
    name: str, config: Path | None, assignments: list[str], options: dict[str, Any]
) -> tuple[Task, dict[str, Any]]:
    """Options win over --set, which wins over the file, which wins over the preset."""
    given, parameters = parsed_assignments(assignments)
    problem = task(name, **{key: parameters.pop(key) for key in _SHAPES if key in parameters})
    settings = read_config(config, problem) if config else {}
    return task(problem, **settings.pop("task", {}) | parameters), settings | given | options


@contextmanager
def explaining_stops() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, Terminated) as stop:
        print("Interrupted.", *getattr(stop, "__notes__", []), file=sys.stderr)
        raise


def _print(result: Result, out: Path, as_json: bool) -> None:
    if as_json:
        print(json.dumps({key: getattr(result, key) for key in _REPORTED} | {"out": str(out)}))
    else:
        print(_summary(result, out))


def _summary(result: Result, out: Path) -> str:
    measures = [
        f"\n{name.replace('_', ' ').capitalize()}: {value:g}"
        for name, value in result.measures.items()
    ]
    measures += [
        f"\n{name}: {one.children:,} children, {one.positive:.1%} better, {one.neutral:.1%} equal, "
        f"{one.negative:.1%} worse"
        for name, one in result.effects.items()
    ]
    verdict = "Solved" if result.solved else "Did not solve"
    return (
        f"{verdict} {result.task.name} in {result.generations:,} generations "
        f"({result.evaluations:,} evaluations, {result.seconds:.2f} s, seed {result.seed}).\n"
        f"Champion: {out / CHAMPION} (fitness {result.best_fitness:.6g}, "
        f"neurons {result.best.neurons:,}, connections {result.best.connections:,})"
    ) + "".join(measures)
