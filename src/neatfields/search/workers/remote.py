"""What a worker does: keep the tasks that it is sent, and run jobs on them."""

import pickle
import signal
from collections.abc import Callable
from typing import Any

# Nothing tells a user's executor that a run has ended, so the oldest tasks make way.
_MOST_KEPT = 8

# By run: the pickled task, and the copies that are free. Each thread needs a copy of its own.
_kept: dict[str, tuple[bytes, list[Any]]] = {}


def keep(run: str, packed: bytes) -> None:
    _kept.setdefault(run, (packed, []))
    for old in list(_kept)[:-_MOST_KEPT]:
        forget(old)


def forget(run: str) -> None:
    for task in _kept.pop(run, (b"", []))[1]:
        task.close()


def begin(run: str, packed: bytes) -> None:
    """For our own processes. Ctrl-C is for the main one, which then ends them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep(run, packed)


def serve(run: str, job: bytes, packed: bytes | None = None) -> list[Any]:
    """Call the pickled job with the run's task. Returns [its result], or [] if that is not here."""
    if packed is not None:
        keep(run, packed)
    if (kept := _kept.get(run)) is None:
        return []
    packed, free = kept
    work: Callable[[Any], Any] = pickle.loads(job)
    try:
        task = free.pop()
    except IndexError:
        task = pickle.loads(packed)
    result = work(task)
    free.append(task)
    return [result]
