"""A Dask cluster as a pool. Dask places the jobs, and repeats those of a worker that dies."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin

from neatfields.errors import InputError, WorkerError
from neatfields.search.workers import remote
from neatfields.search.workers.pools import Pool

_SECONDS_TO_ANSWER = 10
_SECONDS_BETWEEN_COUNTS = 2.0

log = logging.getLogger("neatfields.cluster")


class _Delivery(WorkerPlugin):  # type: ignore[misc]
    """Dask gives a plugin to every worker, and to each that joins later."""

    def __init__(self, name: str, packed: bytes) -> None:
        self.name, self._packed = name, packed

    def setup(self, worker: Any) -> None:
        remote.keep(self.name, self._packed)

    def teardown(self, worker: Any) -> None:
        remote.forget(self.name)


def _connect(address: str) -> Any:
    # In two steps, so that a client that fails to connect can be closed.
    client = Client.__new__(Client)
    try:
        Client.__init__(client, address, timeout=_SECONDS_TO_ANSWER, set_as_default=False)
    except (OSError, ValueError):
        _close(client)
        raise
    return client


def _close(client: Any) -> None:
    with suppress(OSError):
        client.close(timeout=1)
    # Else the garbage collector tries again, which deadlocks if another client is just starting.
    client.status = "closed"


class Cluster(Pool):
    _threads: int | None = None
    _counted_at = -_SECONDS_BETWEEN_COUNTS
    _is_lost = False

    @property
    def size(self) -> int:
        if time.monotonic() - self._counted_at >= _SECONDS_BETWEEN_COUNTS:
            self._check()
        return self._workers or self._threads or 1

    def close(self) -> None:
        if self.__dict__.pop("_executor", None) and not self._is_lost:
            with suppress(WorkerError), self._reaching():
                self._check()
                self._client.unregister_worker_plugin(self._run)
        if isinstance(self._given, str) and (client := self.__dict__.pop("_client", None)):
            _close(client)

    @cached_property
    def _client(self) -> Any:
        if not isinstance(self._given, str):
            return self._given
        try:
            with self._reaching():
                return _connect(self._given)
        except ValueError as error:
            raise InputError(
                f"{self._given!r} is no scheduler's address ({error}): write tcp://HOST:PORT"
            ) from None

    @cached_property
    def _executor(self) -> Any:
        with self._reaching():
            self._client.register_plugin(_Delivery(self._run, self._packed))
        return self._client.get_executor(pure=False)

    def _check(self) -> None:
        client = self._client
        with self._reaching():
            if client.status != "running":
                raise ConnectionError
            threads = sum(client.nthreads(callback_timeout=_SECONDS_TO_ANSWER).values())
        if threads == 0 != self._threads:
            log.warning("The cluster has no workers. Waiting for one.")
        self._threads, self._counted_at = threads, time.monotonic()

    def _result(self, future: Future[Any]) -> Any:
        if future.cancelled() or isinstance(future.exception(), CancelledError):
            self._check()
        try:
            return super()._result(future)
        except KilledWorker as error:
            raise WorkerError(
                "one job has killed several workers in turn: see their logs, or run without the "
                "cluster to see why."
            ) from error

    def _abandon(self, futures: list[Future[Any]]) -> None:
        """Dask's own `cancel` waits for the scheduler."""
        if not self._is_lost:
            super()._abandon(futures)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._is_lost = True
            where = f"at {self._given}" if isinstance(self._given, str) else "of this client"
            raise WorkerError(
                f"the Dask scheduler {where} does not answer: check that it runs there."
            ) from error
