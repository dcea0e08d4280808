"""The folder in which a run keeps its settings, history, champion and checkpoint."""

import itertools
import os
import platform
import re
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import msgspec

from neatfields.errors import InputError, SaveError
from neatfields.files import DRAFT_SUFFIX, write_whole
from neatfields.model import CHAMPION
from neatfields.search import checkpoint
from neatfields.search.checkpoint import CHECKPOINT, Checkpoint
from neatfields.search.history import COLUMNS, Generation

SETTINGS = "settings.toml"
VERSIONS = "versions.toml"
HISTORY = "history.csv"
_LOCK, _BIRTHMARK = ".lock", ".birthmark"
_LINE = ",".join("%.4f" if name == "seconds" else "%r" for name in COLUMNS) + "\n"
_DRAFTS = f".*{DRAFT_SUFFIX}"


class RunFolder:
    """Held by one process at a time. The system frees it when that ends, however it does."""

    def __init__(self, path: Path, is_new: bool) -> None:
        from filelock import FileLock, Timeout

        self.path = path
        self.saved_generation: int | None = None
        self.unsaved: list[Generation] = []
        self._champion, self._appending = b"", False
        self._lock = FileLock(path / _LOCK, timeout=0)
        try:
            if is_new:
                require_free(path)
                path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            for draft in path.glob(_DRAFTS):
                draft.unlink()
            if is_new:
                require_free(path)  # Again, since another run may have ended in the meantime.
            if not (path / _BIRTHMARK).exists():
                (path / _BIRTHMARK).touch()
            mark = (path / _BIRTHMARK).stat()
        except Timeout:
            raise InputError(f"another run is using {path}: wait for it, or stop it") from None
        except OSError as error:
            raise InputError(
                f"cannot write to {path}: {error.strerror}; give another folder"
            ) from None
        # No copy or archive can carry this over, so it tells the user's own folder from a download.
        self.birthmark = f"{mark.st_ino} {mark.st_ctime_ns}"

    def close(self) -> None:
        self._lock.release()

    def begin(self, first: Checkpoint, write_settings: Callable[[Path], None]) -> None:
        """The checkpoint comes first, since a resume can make all the rest from it."""
        self._save_checkpoint(first)
        write_settings(self.path / SETTINGS)
        packages = {name: metadata.version(name) for name in ("neatfields", "numba", "numpy")}
        system = {"python": platform.python_version(), "machine": platform.machine()}
        write_whole(self.path / VERSIONS, msgspec.toml.encode(packages | system))
        self._cut_history(first.generation)

    def save(self, latest: Checkpoint) -> None:
        """The history comes first: a resume can cut it back, but could not fill a gap."""
        rows = [row for row in self.unsaved if row.generation <= latest.generation]
        if self._appending:  # An interruption cut the last attempt short.
            self._cut_history(latest.generation - len(rows))
        self._appending = True
        self._append_to_history("".join(_LINE % row[:-1] for row in rows))
        self.unsaved, self._appending = [], False
        self._save_checkpoint(latest)

    def _save_checkpoint(self, latest: Checkpoint) -> None:
        checkpoint.write(self.path / CHECKPOINT, latest)
        self.saved_generation = latest.generation
        if latest.champion and latest.champion.model != self._champion:
            write_whole(self.path / CHAMPION, latest.champion.model)
            self._champion = latest.champion.model

    def _cut_history(self, generations: int) -> None:
        self._append_to_history("")
        with (self.path / HISTORY).open("r+b") as file:
            lines = itertools.islice(file, 1 + generations)
            size = sum(len(line) for line in lines if line.endswith(b"\n"))
            file.truncate(size)
        if size == 0:
            self._append_to_history(",".join(COLUMNS) + "\n")

    def _append_to_history(self, text: str) -> None:
        try:
            with (self.path / HISTORY).open("ab") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise SaveError(error.errno, error.strerror, str(self.path / HISTORY)) from None


def require_free(folder: Path) -> None:
    """A run that was killed before its first checkpoint leaves nothing to keep."""
    if not folder.exists():
        return
    if folder.is_dir() and all(
        file.name in (_LOCK, _BIRTHMARK) or file.match(_DRAFTS) for file in folder.iterdir()
    ):
        return
    other_way = ", or resume it" if (folder / CHECKPOINT).exists() else ""
    raise InputError(
        f"{folder} already exists and would be overwritten: give a new folder{other_way}"
    )


def unused(task_name: str) -> Path:
    """The first of runs/TASK-1, runs/TASK-2, ... that does not exist."""
    stem = re.sub(r"[^\w.-]+", "-", task_name)
    folders = (Path("runs", f"{stem}-{number}") for number in itertools.count(1))
    return next(folder for folder in folders if not folder.exists())
