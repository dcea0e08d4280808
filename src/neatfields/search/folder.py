"""The folder in which a run leaves its results."""

import itertools
import re
from pathlib import Path

from neatfields.errors import InputError

CHAMPION = "best.json"
SETTINGS = "settings.toml"


def require_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise _taken(folder)


def claim(folder: Path) -> Path:
    """Create a run's folder, or take an empty one. Nothing is ever overwritten."""
    try:
        require_free(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # Created exclusively, so that of two runs that start together only one gets the folder.
        (folder / SETTINGS).touch(exist_ok=False)
    except FileExistsError:
        raise _taken(folder) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror}; give another folder"
        ) from None
    return folder


def unused(task_name: str) -> Path:
    """The first of runs/TASK-1, runs/TASK-2, ... that does not exist."""
    stem = re.sub(r"[^\w.-]+", "-", task_name)
    folders = (Path("runs", f"{stem}-{number}") for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())


def _taken(folder: Path) -> InputError:
    return InputError(f"{folder} already exists and would be overwritten: give a new folder")
