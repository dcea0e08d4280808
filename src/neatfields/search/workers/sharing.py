"""Cut a generation into jobs. A network's scores do not depend on where, or with whom, it runs."""

import itertools
import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import compile_seconds
from neatfields.compiled.threads import usable_cores
from neatfields.flock import Flock
from neatfields.network.form import Networks
from neatfields.problems.base import Played, Problem
from neatfields.search.workers.pools import Processes, pool_for
from neatfields.shapes import Interface

# Unasked, workers come only to a run that has taken longer than they need to start, and get only
# work that takes far longer than sending it.
_SECONDS_BEFORE_WORKERS = 2.0
_SECONDS_WORTH_SENDING = 0.02
_PIECES_PER_WORKER = 2
# Finer pieces even out episodes of unequal length, if there is this much work for each.
_SECONDS_FOR_A_PIECE, _MOST_PIECES_PER_WORKER = 0.05, 6
_SECONDS_TO_SEND_A_PIECE = 0.004  # They go out one by one, which should take a fifth at most.


class _Part(NamedTuple):
    played: Played
    gauges: NDArray[Any]
    seconds: float


class Players:
    """Plays a problem that runs in Python, here or in a pool."""

    def __init__(self, problem: Problem, workers: int | None, executor: Any) -> None:
        self._problem, self._pool = problem, pool_for(problem, workers, executor)
        is_safe = problem.welcomes_workers and usable_cores() > 1
        self._is_unasked = workers is None and executor is None
        self._stays_here = executor is None and not (
            problem.is_shared_out and (is_safe if workers is None else workers > 1)
        )
        self._seconds = self._seconds_for_each = 0.0

    def play(self, flock: Flock, episodes: Sequence[int]) -> Played:
        count = len(flock) * len(episodes)
        expected = count * self._seconds_for_each
        if self._stays_here or (self._is_unasked and not self._is_worth_sending(count, expected)):
            played, _, seconds = _timed(self._problem, flock, episodes, 0)
        else:
            played, seconds = self._play_in_pool(flock, episodes, expected)
        self._seconds, self._seconds_for_each = self._seconds + seconds, seconds / count
        return played

    def close(self) -> None:
        self._pool.close()
        self._problem.close()

    def _is_worth_sending(self, count: int, expected: float) -> bool:
        assert isinstance(self._pool, Processes)
        is_long = self._seconds > _SECONDS_BEFORE_WORKERS and expected > _SECONDS_WORTH_SENDING
        return is_long and count > 1 and self._pool.is_ready()

    def _play_in_pool(
        self, flock: Flock, episodes: Sequence[int], expected: float
    ) -> tuple[Played, float]:
        pieces = pieces_for(self._pool.size, expected) if self._problem.is_shared_out else 1
        rows = spans(len(flock), pieces)
        blocks = list(itertools.product(rows, spans(len(episodes), pieces // len(rows))))
        play = partial(_play, flock.interface, flock.watching)
        parts = self._pool.in_order(
            [
                partial(play, flock.developed.some(*row).compact(), episodes[first:end], row[0])
                for row, (first, end) in blocks
            ]
        )
        flock.gauges["lowest"] = np.min([part.gauges["lowest"] for part in parts], axis=0)
        flock.gauges["highest"] = np.max([part.gauges["highest"] for part in parts], axis=0)
        scores = np.empty((len(flock), len(episodes)))
        for (row, column), part in zip(blocks, parts, strict=True):
            scores[slice(*row), slice(*column)] = part.played.scores
        steps = sum(part.played.steps for part in parts)
        return Played(scores, steps), sum(part.seconds for part in parts)


def pieces_for(workers: int, seconds: float = 0.0) -> int:
    least = max(_SECONDS_FOR_A_PIECE, 4 * workers * _SECONDS_TO_SEND_A_PIECE)
    affordable = math.floor(seconds / (workers * least))
    return workers * min(max(affordable, _PIECES_PER_WORKER), _MOST_PIECES_PER_WORKER)


def spans(count: int, most: int) -> list[tuple[int, int]]:
    pieces = max(min(count, most), 1)
    return list(itertools.pairwise(count * piece // pieces for piece in range(pieces + 1)))


def _play(
    interface: Interface,
    watching: bool,
    networks: Networks,
    episodes: Sequence[int],
    first_index: int,
    problem: Problem,
) -> _Part:
    return _timed(problem, Flock(networks, interface, watching=watching), episodes, first_index)


def _timed(problem: Problem, flock: Flock, episodes: Sequence[int], first_index: int) -> _Part:
    started = time.perf_counter() - compile_seconds()
    played = problem.play(flock, episodes, first_index)
    return _Part(played, flock.gauges, time.perf_counter() - compile_seconds() - started)
