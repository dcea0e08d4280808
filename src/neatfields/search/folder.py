"""The folder in which a run keeps its settings, history, champion and checkpoint."""

import itertools
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from neatfields.errors import InputError
from neatfields.files import DRAFT_SUFFIX, append, write_whole
from neatfields.model import CHAMPION
from neatfields.search import checkpoint
from neatfields.search.checkpoint import CHECKPOINT, Checkpoint
from neatfields.search.history import COLUMNS, Generation

SETTINGS = "settings.toml"
VERSIONS = "versions.toml"
HISTORY = "history.csv"
_LOCK, _BIRTHMARK = ".lock", ".birthmark"
_DRAFTS = f".*{DRAFT_SUFFIX}"


class RunFolder:
    """Held by one process at a time. The system frees it when that ends, however it does."""

    def __init__(self, path: Path, is_new: bool) -> None:
        self.path = path
        self.saved_generation: int | None = None
        self.unsaved: list[Generation] = []
        self._champion, self._appending = b"", False
        if is_new:
            require_free(path)
        self._lock = locked(path)
        with _writing_to(path):
            for draft in path.glob(_DRAFTS):
                draft.unlink()
            if is_new:
                require_free(path)  # Again, since another run may have ended in the meantime.
            if not (path / _BIRTHMARK).exists():
                (path / _BIRTHMARK).touch()
            mark = (path / _BIRTHMARK).stat()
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
        self._append_to_history(_lines(rows))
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
        append(self.path / HISTORY, text.encode())


def _lines(rows: list[Generation]) -> str:
    """JSON's numbers are CSV's too, and its encoder is several times as fast as `repr`."""
    numbers = [(*row[:-2], int(row.seconds * 1e4) / 1e4) for row in rows]
    return msgspec.json.Encoder().encode_lines(numbers).translate(None, b"[]").decode()


def locked(folder: Path) -> Any:
    """Make a folder if need be, and hold it until `release`, or the end of the process."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK, timeout=0)
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is using {folder}: wait for it, or stop it") from None
    return lock


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror}; give another folder"
        ) from None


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
