"""Share a range of work between threads. Kernels release the GIL, so they run side by side."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from neatfields.compiled.jit import compile_seconds

# Waking a thread takes about 0.1 ms, so each must have several times that much to do.
_SECONDS_WORTH_A_THREAD = 0.0005
_PIECES_PER_THREAD = 4


class Threads:
    """Results never depend on how the work is cut, so the cuts are free to follow the clock."""

    def __init__(self, workers: int | None = 1) -> None:
        self._automatic = workers is None
        self._most = workers or usable_cores()
        self._last_cost: dict[str, float] = {}
        self.stopping = False

    def share(self, kind: str, work: Callable[[int, int], object], count: int) -> None:
        """Call `work(first, end)` on pieces that together cover `range(count)`."""
        if self._most == 1:
            work(0, count)
            return
        threads, cost = self._most, self._last_cost.get(kind, 0.0)
        if self._automatic:
            threads = min(threads, int(cost / _SECONDS_WORTH_A_THREAD))
        if threads <= 1 or count <= 1:
            self._last_cost[kind] = _timed(work, 0, count)
            return
        # More pieces than threads even out uneven work, where there is enough of it.
        affordable = int(cost / (threads * _SECONDS_WORTH_A_THREAD))
        pieces = min(count, threads * min(max(affordable, 1), _PIECES_PER_THREAD))
        bounds = [count * piece // pieces for piece in range(pieces + 1)]
        costs = self._pool.map(_timed, [work] * pieces, bounds[:-1], bounds[1:])
        self._last_cost[kind] = sum(costs)

    def close(self) -> None:
        """Long work polls `stopping`, so that this returns soon even in mid-generation."""
        self.stopping = True
        if pool := self.__dict__.pop("_pool", None):
            pool.shutdown(cancel_futures=True)
        self.stopping = False

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._most, "neatfields")


def _timed(work: Callable[[int, int], object], first: int, end: int) -> float:
    started = time.perf_counter() - compile_seconds()
    work(first, end)
    return time.perf_counter() - compile_seconds() - started


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
