"""Settings as text: TOML with a preset, settings and a `[task]` table; and KEY=VALUE words."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from neatfields.errors import InputError
from neatfields.files import read_text, write_whole
from neatfields.presets import resolve
from neatfields.problems.naming import task
from neatfields.settings import Settings
from neatfields.tasks.base import Task
from neatfields.validation import typed_fields

_MOST_BYTES = 2**20


def read_config(path: Path, problem: Task) -> dict[str, Any]:
    """A file's values, checked on their own so that an error can name the file."""
    text = read_text(path, _MOST_BYTES)
    try:
        values = tomllib.loads(text)
        settings = dict(values)
        parameters = settings.pop("task", {})
        if not isinstance(parameters, dict):
            raise InputError("'task' is the table of the task's parameters: write it as [task]")
        resolve(settings.pop("preset", "default"), **settings)
        task(problem, **parameters)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return values


def write_config(preset: str, settings: Settings, problem: Task, path: Path) -> None:
    """Write everything that fixes a run, in the form that `read_config` reads."""
    values = {"preset": preset, **_given(settings), "task": _given(problem)}
    write_whole(path, f"# Task: {problem.name!r}\n".encode() + msgspec.toml.encode(values))


def parsed_assignments(assignments: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings and the task's parameters."""
    settings: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    for key, value in map(_parsed, assignments):
        (parameters if key.startswith("task.") else settings)[key.removeprefix("task.")] = value
    return settings, parameters


def parsed_words(text: str) -> dict[str, Any]:
    """A text such as "neat population=50 task.bits=2", as the values of a settings file."""
    words = re.split(r"\s+(?=[\w.]+=)", text.strip())
    if "=" not in words[0]:
        words[0] = f"preset={words[0]}"
    settings, parameters = parsed_assignments(words)
    return settings | ({"task": parameters} if parameters else {})


def _parsed(assignment: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"--set {assignment!r} has no value: write it as KEY=VALUE")
    try:
        literal = text.lower() if text in ("True", "False") else text
        return key, tomllib.loads(f"value = {literal}")["value"]
    except tomllib.TOMLDecodeError:  # A bare word, which the shell has stripped of its quotes.
        return key, text


def _given(structure: msgspec.Struct) -> dict[str, Any]:
    values = {name: getattr(structure, name) for name in typed_fields(type(structure))}
    return {name: value for name, value in values.items() if value is not None}
