"""Share a problem that runs in Python between worker processes."""

import itertools
import pickle
import signal
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import compile_seconds
from neatfields.compiled.threads import usable_cores
from neatfields.errors import InputError
from neatfields.flock import Flock
from neatfields.network.form import Networks
from neatfields.problems.base import Played, Problem
from neatfields.shapes import Interface

# Starting workers takes a second or two, so they come unasked only to runs that have taken longer.
_SECONDS_BEFORE_WORKERS = 3.0
_PIECES_PER_WORKER = 2

_problem: Problem  # In a worker: sent once, when it starts.


class Processes:
    """A network's scores do not depend on which process plays it, or beside which others."""

    def __init__(self, problem: Problem, workers: int | None) -> None:
        self._problem = problem
        self._workers = (
            (workers or (usable_cores() if problem.welcomes_workers else 1))
            if problem.is_shared_out
            else 1
        )
        self._patience = 0.0 if workers else _SECONDS_BEFORE_WORKERS
        self._executor: Any = None

    def play(self, flock: Flock, episodes: Sequence[int]) -> Played:
        if self._workers == 1 or self._patience > 0:
            started = time.perf_counter() - compile_seconds()
            played = self._problem.play(flock, episodes)
            self._patience -= time.perf_counter() - compile_seconds() - started
            return played
        from loky import BrokenProcessPool

        # One champion's episodes are shared out instead.
        by_episode = len(flock) == 1
        count = len(episodes) if by_episode else len(flock)
        pieces = min(count, self._workers * (1 if by_episode else _PIECES_PER_WORKER))
        bounds = [count * piece // pieces for piece in range(pieces + 1)]
        executor = self._started()
        play = partial(executor.submit, _play, flock.interface, flock.watching)
        futures = [
            play(flock.developed.compact(), episodes[first:end], 0)
            if by_episode
            else play(flock.developed.some(first, end).compact(), episodes, first)
            for first, end in itertools.pairwise(bounds)
        ]
        try:
            parts, gauges = zip(*(future.result() for future in futures), strict=True)
        except BrokenProcessPool as error:
            raise RuntimeError("a worker process died: run with workers=1 to see why") from error
        flock.gauges["lowest"] = np.min([one["lowest"] for one in gauges], axis=0)
        flock.gauges["highest"] = np.max([one["highest"] for one in gauges], axis=0)
        scores = np.concatenate([part.scores for part in parts], axis=int(by_episode))
        return Played(scores, sum(part.steps for part in parts))

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._problem.close()

    def _started(self) -> Any:
        import cloudpickle
        from loky import ProcessPoolExecutor

        if self._executor is None:
            try:
                packed = cloudpickle.dumps(self._problem.portable())
            except Exception as error:
                raise InputError(
                    f"the task cannot be sent to workers ({error}): use workers=1"
                ) from error
            self._executor = ProcessPoolExecutor(
                self._workers, initializer=_receive, initargs=(packed,)
            )
        return self._executor


def _receive(packed: bytes) -> None:
    global _problem
    # Ctrl-C is for the main process, which then ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _problem = pickle.loads(packed)


def _play(
    interface: Interface,
    watching: bool,
    networks: Networks,
    episodes: Sequence[int],
    first_index: int,
) -> tuple[Played, NDArray[Any]]:
    flock = Flock(networks, interface, watching=watching)
    return _problem.play(flock, episodes, first_index), flock.gauges
