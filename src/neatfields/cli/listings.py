"""`neatfields tasks`, `presets` and `settings`."""

import json
from collections.abc import Iterable

import msgspec

from neatfields.presets import PRESETS, resolve
from neatfields.settings import descriptions


def print_tasks() -> None:
    from neatfields.tasks.registry import TASKS

    rows = []
    for name, task_type in TASKS.items():
        rows.append((name, (task_type.__doc__ or "").splitlines()[0]))
        rows += [(f"  task.{key}", text) for key, text in _rows(task_type()) if "seed" not in key]
    _print_columns(rows)


def print_presets() -> None:
    _print_columns((name, preset.summary) for name, preset in PRESETS.items())


def print_settings(preset: str) -> None:
    _print_columns(_rows(resolve(preset)))


def _rows(structure: msgspec.Struct) -> Iterable[tuple[str, str]]:
    for name, description in descriptions(type(structure)).items():
        value = getattr(structure, name)
        yield name if value is None else f"{name}={json.dumps(value)}", description


def _print_columns(rows: Iterable[tuple[str, str]]) -> None:
    listed = list(rows)
    width = max(len(name) for name, _ in listed)
    for name, text in listed:
        print(f"{name:{width}}  {text}")
