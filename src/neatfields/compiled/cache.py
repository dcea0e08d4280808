"""Keep compiled kernels on disk, safely for any number of processes at once."""

import functools
import hashlib
import itertools
import logging
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import bytecode, caching

# Kernels take their callees and constants from these packages, or from files with kernels.
_ENGINE = ("compiled", "network", "encodings", "tasks")

log = logging.getLogger("neatfields.compiling")


def cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _Cache(function)
    except RuntimeError:  # No folder is writable, so every process compiles.
        return _NoCache()


def _number_functions_apart() -> None:
    """Numba names machine code by counters that start alike in every process. Two cached kernels
    could then share a name, and the one that is loaded first would run for both."""
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))


_number_functions_apart()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_number_functions_apart)


@functools.cache
def _source_stamp() -> str:
    """Numba looks only at a kernel's own file, and would keep stale copies of its callees."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    package = Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if path.relative_to(package).parts[0] in _ENGINE or b"@kernel" in source:
            digest.update(source)
    return digest.hexdigest()[:16]


@functools.cache
def _announce_compiling() -> None:
    log.info("Compiling for this machine. This happens once; later runs start at once.")


class _Entries(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Each file is named after what it holds. Numba's own are numbered in an index, where two
    processes can take one number for different code."""

    def __init__(self, folder: str, function: str) -> None:
        super().__init__(folder, function, _source_stamp())
        self._folder, self._function = Path(folder), function
        self._current = f"{function}.{_source_stamp()}."

    def load(self, key: Any) -> Any:
        return self._load_data(self._name(key))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name(key), data)
        for entry in self._folder.glob(f"{self._function}.*.nbc"):
            if not entry.name.startswith(self._current):
                entry.unlink(missing_ok=True)

    def _name(self, key: Any) -> str:
        return f"{self._current}{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Entries(self.cache_path, self._impl.filename_base)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The base class first imports all of the compiler, which would double the start-up time.
        with suppress(Exception):  # A damaged entry is as good as none.
            if (compiled := self._load_overload(signature, context)) is not None:
                return compiled
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs the next process time, not this one its run.
            super().save_overload(signature, compiled)


class _NoCache(caching.NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> None:
        _announce_compiling()
