"""`neatfields run`."""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

from neatfields.errors import InputError
from neatfields.presets import resolve
from neatfields.problems.naming import task
from neatfields.search import folder
from neatfields.search.config import read_config
from neatfields.search.evolve import evolve
from neatfields.search.result import Result

_REPORTED = ("solved", "generations", "evaluations", "steps", "best_fitness", "seconds", "seed")


def run_task(
    name: str,
    config: Path | None,
    assignments: list[str],
    options: dict[str, Any],
    start: list[Path] | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Options win over --set, which wins over the file, which wins over the preset."""
    problem = task(name)
    settings = read_config(config, problem) if config else {}
    parameters = settings.pop("task", {})
    for key, value in map(_parsed, assignments):
        (parameters if key.startswith("task.") else settings)[key.removeprefix("task.")] = value
    settings |= options
    preset = settings.pop("preset", "default")
    resolve(preset, **settings)  # Or `--set out=...` would pass for one of evolve's arguments.
    out = out or folder.unused(problem.name)
    try:
        result = evolve(
            task(problem, **parameters),
            preset=preset,
            start=start,
            out=out,
            progress=True,
            **settings,
        )
    except KeyboardInterrupt as interruption:
        print("Interrupted.", *getattr(interruption, "__notes__", []), file=sys.stderr)
        raise
    if as_json:
        print(json.dumps({key: getattr(result, key) for key in _REPORTED} | {"out": str(out)}))
    else:
        print(_summary(result, out))


def _parsed(assignment: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"--set {assignment!r} has no value: write it as KEY=VALUE")
    try:
        literal = text.lower() if text in ("True", "False") else text
        return key, tomllib.loads(f"value = {literal}")["value"]
    except tomllib.TOMLDecodeError:  # A bare word, which the shell has stripped of its quotes.
        return key, text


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
        f"Champion: {out / folder.CHAMPION} (fitness {result.best_fitness:.6g}, "
        f"neurons {result.best.neurons:,}, connections {result.best.connections:,})"
    ) + "".join(measures)
