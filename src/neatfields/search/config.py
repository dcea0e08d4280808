"""Settings files: TOML with a preset, any settings, and a `[task]` table of parameters."""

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


def _given(structure: msgspec.Struct) -> dict[str, Any]:
    values = {name: getattr(structure, name) for name in typed_fields(type(structure))}
    return {name: value for name, value in values.items() if value is not None}
