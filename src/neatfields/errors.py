"""The errors that the command reports in one line."""

from typing import Any


class InputError(ValueError):
    """Something the caller gave cannot be used. The message is one line: the cause and the fix."""


class SaveError(OSError):
    """A file could not be written. What was there before is unchanged."""

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}."


class WorkerError(RuntimeError):
    """Workers have died, or their cluster is out of reach."""


def require(condition: Any, fault: str) -> None:
    """`condition` is a truth value, or an array of them that must all hold."""
    if not (condition.all() if hasattr(condition, "all") else condition):
        raise InputError(fault)
