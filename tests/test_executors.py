import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import neatfields as nf
from neatfields.errors import WorkerError
from neatfields.search.workers import cluster, remote, sharing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

BRIEFLY = {"seed": 1, "generations": 4, "keep_going": True}
SWING_UP = f"{Path(__file__).parents[1] / 'examples' / 'swing_up.py'}:task"


def course(result):
    return [row._replace(seconds=0) for row in result.history], result.best.genome


def function(folder, dying_at=None):
    """A fitness function that notes each process that it reaches, and may kill one of them."""

    def arrived():
        with (folder / "arrivals").open("a") as file:
            print(os.getpid(), file=file)
        return Fitness()

    class Fitness:
        calls = 0

        def __reduce__(self):
            return arrived, ()

        def __call__(self, network):
            self.calls += 1
            if self.calls == dying_at:
                try:
                    (folder / "killed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
                except FileExistsError:
                    pass
            time.sleep(0.001)
            return -abs(network.step([300.0, 1.0])[0] - 0.3)

    return nf.task(Fitness(), inputs=2, outputs=1)


def unused_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@contextmanager
def dask_cluster(folder, workers):
    """Yields the address and the scheduler's process."""
    address, quiet = unused_address(), {"stderr": subprocess.DEVNULL, "cwd": folder}
    dask, local = [sys.executable, "-m", "dask"], ["--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    commands = [["scheduler", "--host", address], *[worker] * workers]
    processes = [subprocess.Popen([*dask, *one, *local], **quiet) for one in commands]
    try:
        with cluster.Client(address, timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
        yield address, processes[0]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "task",
    [
        "recall",
        nf.task("arm", targets=2),
        nf.task("gym:Pendulum-v1", steps=5),
        nf.task("gym:CartPole-v1", steps=20),
    ],
    ids=["trials", "control", "environment", "native"],
)
def test_an_executor_gives_the_same_run(task):
    with ThreadPoolExecutor(3) as executor:
        assert course(nf.evolve(task, executor=executor, **BRIEFLY)) == course(
            nf.evolve(task, **BRIEFLY)
        )
    assert remote._kept == {}


def test_an_executor_of_processes_gets_a_task_once_for_each(tmp_path):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        shared = nf.evolve(function(tmp_path), executor=executor, **BRIEFLY)
        compiled = nf.evolve(nf.task(SWING_UP, steps=20), executor=executor, **BRIEFLY)
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert 1 <= len(arrivals) == len(set(arrivals))
    assert course(shared) == course(nf.evolve(function(tmp_path), **BRIEFLY))
    assert course(compiled) == course(nf.evolve(nf.task(SWING_UP, steps=20), **BRIEFLY))


def test_unasked_workers_get_only_work_that_is_worth_sending(monkeypatch):
    monkeypatch.setattr(sharing, "_SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(sharing, "_SECONDS_WORTH_SENDING", 60)
    monkeypatch.setattr("loky.ProcessPoolExecutor", None)
    assert nf.evolve(nf.task("gym:Pendulum-v1", steps=2), **BRIEFLY).generations == 4


def test_a_dask_cluster_gives_the_same_run_also_when_a_worker_is_killed(tmp_path):
    local = course(nf.evolve(function(tmp_path), **BRIEFLY))
    with dask_cluster(tmp_path, 2) as (address, _), cluster.Client(address) as client:
        assert course(nf.evolve(function(tmp_path), executor=client, **BRIEFLY)) == local
        arrivals = (tmp_path / "arrivals").read_text().split()
        assert len(arrivals) == len(set(arrivals)) == 2
        assert not any(client.run(lambda: list(remote._kept)).values())

        line = f"run recall --seed 1 --generations 4 --json --scheduler {address}".split()
        command = [sys.executable, "-m", "neatfields", *line]
        printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        assert json.loads(printed)["best_fitness"] == nf.evolve("recall", **BRIEFLY).best_fitness

        assert course(nf.evolve(function(tmp_path, 15), executor=client, **BRIEFLY)) == local
        assert len(client.nthreads()) == 1


@pytest.mark.parametrize("loss", [signal.SIGKILL, signal.SIGSTOP], ids=["gone", "silent"])
def test_a_lost_scheduler_gives_an_error_and_the_run_can_be_resumed(loss, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_ANSWER", 2)
    monkeypatch.setattr("neatfields.search.workers.pools._SECONDS_BETWEEN_CHECKS", 0.2)
    with dask_cluster(tmp_path, 1) as (address, scheduler):

        def lose(status):
            if status.generation == 2:
                scheduler.send_signal(loss)

        with pytest.raises(WorkerError, match=r"(?s)does not answer.*of generation 2"):
            nf.evolve("recall", executor=address, callback=lose, out=tmp_path / "run", **BRIEFLY)
    assert course(nf.resume(tmp_path / "run")) == course(nf.evolve("recall", **BRIEFLY))


def test_a_scheduler_that_is_not_there_gives_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_ANSWER", 0.3)
    with pytest.raises(WorkerError, match=r"127\.0\.0\.1.* does not answer"):
        nf.evolve("recall", executor=unused_address(), out=tmp_path, **BRIEFLY)
    assert nf.resume(tmp_path).generations == 4


@pytest.mark.parametrize("address", [unused_address(), "nonsense://127.0.0.1:1"], ids=["no", "bad"])
def test_a_client_that_fails_to_connect_is_closed(address, monkeypatch):
    made, start = [], cluster.Client.start
    monkeypatch.setattr(cluster, "_SECONDS_TO_ANSWER", 0.3)
    monkeypatch.setattr(
        cluster.Client, "start", lambda client, **how: made.append(client) or start(client, **how)
    )
    with pytest.raises((WorkerError, nf.InputError)):
        nf.evolve("xor", executor=address)
    assert {client.status for client in made} == {"closed"}


@pytest.mark.parametrize("executor", [4, "", "nonsense://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_what_is_no_executor_is_refused(executor):
    with pytest.raises(nf.InputError, match="address"):
        nf.evolve("xor", executor=executor)


def test_a_comparison_sends_whole_runs_to_a_cluster(tmp_path):
    def fitness(**where):
        runs = nf.compare("xor", ["neat"], runs=3, generations=5, **where).runs["neat"]
        return [run.fitness for run in runs]

    with dask_cluster(tmp_path, 1) as (address, _):
        assert fitness(executor=address) == fitness(workers=1)
