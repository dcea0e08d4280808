"""Run jobs on one task in a pool of workers: our own processes, an executor or a Dask cluster."""

import pickle
import queue
import secrets
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cached_property
from typing import Any, TypeVar

from neatfields.compiled.threads import usable_cores
from neatfields.errors import InputError, WorkerError
from neatfields.search.workers import remote
from neatfields.validation import require_extra

Answer = TypeVar("Answer")

_SECONDS_BETWEEN_CHECKS = 3.0


class Pool:
    """Any executor. It has no way to reach each worker, so a worker gets the task when it asks."""

    _remedy = "give a working one"

    def __init__(self, task: Any, workers: int | None, executor: Any = None) -> None:
        """`task` has the methods `portable` and `close`."""
        self._task, self._workers, self._given = task, workers, executor
        self._run = f"neatfields-{secrets.token_hex(8)}"

    @property
    def size(self) -> int:
        return self._workers or getattr(self._given, "_max_workers", None) or usable_cores()

    def answers(self, jobs: Sequence[Callable[[Any], Answer]]) -> Iterator[tuple[int, Answer]]:
        """Each job's place, and what it returns for the task, in the order that they end."""
        payloads, ended = list(map(pickle.dumps, jobs)), queue.SimpleQueue[Future[Any]]()
        places: dict[Future[Any], int] = {}

        def send(place: int, *packed: bytes) -> None:
            future = self._executor.submit(remote.serve, self._run, payloads[place], *packed)
            places[future] = place
            future.add_done_callback(ended.put)

        try:
            for place in range(len(jobs)):
                send(place)
            while places:
                place = places.pop(future := self._next(ended))
                if answer := self._result(future):
                    yield place, answer[0]
                else:
                    send(place, self._packed)
        except BrokenExecutor as error:
            raise WorkerError(f"a worker process died: {self._remedy}.") from error
        finally:
            self._abandon(list(places))

    def in_order(self, jobs: Sequence[Callable[[Any], Answer]]) -> list[Answer]:
        answers = dict(self.answers(jobs))
        return [answers[place] for place in range(len(jobs))]

    def close(self) -> None:
        remote.forget(self._run)  # An executor's workers may be threads of this process.

    @cached_property
    def _executor(self) -> Any:
        return self._given

    @cached_property
    def _packed(self) -> bytes:
        import cloudpickle

        try:
            return bytes(cloudpickle.dumps(self._task.portable()))
        except Exception as error:
            raise InputError(
                f"the task cannot be sent to workers ({error}): use workers=1 and no executor"
            ) from error

    def _next(self, ended: "queue.SimpleQueue[Future[Any]]") -> Future[Any]:
        while True:
            try:
                return ended.get(timeout=_SECONDS_BETWEEN_CHECKS)
            except queue.Empty:
                self._check()

    def _check(self) -> None:
        """Raise an error if waiting is of no use."""

    def _result(self, future: Future[Any]) -> Any:
        if future.cancelled():
            raise WorkerError("the executor has cancelled a job: it may have been shut down.")
        return future.result()

    def _abandon(self, futures: list[Future[Any]]) -> None:
        for future in futures:
            future.cancel()


class Processes(Pool):
    """Our own, on this machine. Each gets the task as it starts."""

    _remedy = "run with workers=1 to see why"

    def is_ready(self) -> bool:
        """Starts the workers, without waiting for them."""
        return all(future.done() for future in self._greetings)

    def close(self) -> None:
        if executor := self.__dict__.pop("_executor", None):
            executor.shutdown(kill_workers=True)

    @cached_property
    def _greetings(self) -> list[Future[Any]]:
        job = pickle.dumps(bool)
        return [self._executor.submit(remote.serve, self._run, job) for _ in range(self.size)]

    @cached_property
    def _executor(self) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self.size,
            initializer=remote.begin,
            initargs=(self._run, self._packed),
            env={"OPENBLAS_NUM_THREADS": "1"},  # Or each would start a thread for every core.
        )

    def _abandon(self, futures: list[Future[Any]]) -> None:
        """`close` ends them, and loky then expects to find them as they are."""


def require_executor(executor: Any) -> None:
    if isinstance(executor, str) and executor:
        require_extra("distributed", "dask")
    elif not (executor is None or isinstance(executor, Executor) or _is_client(executor)):
        raise InputError(
            f"the executor cannot be {executor!r}: give a concurrent.futures.Executor, a Dask "
            "client, or the address of a Dask scheduler"
        )


def pool_for(task: Any, workers: int | None, executor: Any) -> Pool:
    if executor is None:
        return Processes(task, workers)
    if isinstance(executor, Executor):
        return Pool(task, workers, executor)
    from neatfields.search.workers.cluster import Cluster

    return Cluster(task, workers, executor)


def _is_client(executor: Any) -> bool:
    return "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client)
