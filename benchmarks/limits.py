"""The rows of speed.py that have a limit in place of a baseline. Each returns one figure."""

import functools
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import neatfields as nf
from neatfields.search import checkpoint
from neatfields.search.run import Run

COMMAND = [sys.executable, "-m", "neatfields"]


def seconds_of_command(folder, *arguments):
    started, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": folder}
    subprocess.run(
        [*COMMAND, *arguments], cwd=folder, env=os.environ | cache, capture_output=True, check=True
    )
    return time.perf_counter() - started


@functools.cache
def start_up():
    """The README's first command with an empty kernel cache and again, and `--help`."""
    with tempfile.TemporaryDirectory() as folder:
        timed = partial(seconds_of_command, folder)
        first, *later = [timed("run", "double-pole", "--seed", str(seed)) for seed in range(10)]
        return first, statistics.median(later), statistics.median(timed("--help") for _ in range(5))


def growth(small, large, **shared):
    """How many times as long the larger run takes."""

    def seconds(changes):
        settings = {"keep_going": True, "workers": 1} | shared | changes
        return [nf.evolve(seed=seed, **settings).seconds for seed in range(5)]

    seconds(small)
    return sum(seconds(large)) / sum(seconds(small))


MEMORY = """
import json, pathlib, sys
import neatfields as nf
peaks = []
def note(status):
    text = pathlib.Path("/proc/self/status").read_text()
    peaks.append(int(text.partition("VmHWM:")[2].split()[0]) / 1024)
nf.evolve("xor", seed=0, keep_going=True, callback=note, **json.loads(sys.argv[1]))
print(peaks[len(peaks) // 5], peaks[-1])
"""


def peak_mebibytes(**settings):
    """After a fifth of the run and at its end, in a process that has nothing to compile."""
    for changes in {"population": 100, "generations": 500}, {}:
        command = [sys.executable, "-c", MEMORY, json.dumps(settings | changes)]
        output = subprocess.run(command, capture_output=True, check=True).stdout
    return tuple(map(float, output.split()))


def memory_gain(preset):
    early, late = peak_mebibytes(preset=preset, generations=10_000)
    return late - early


def checkpoint_share():
    """The worst of three runs of 10 s: the time in keeping the folder, as a percentage."""
    shares, keep = [], Run._keep
    for task, preset in ("xor", "default"), ("recall", "neon-dl1"), ("four-patterns", "lc-f"):
        spent = []

        def timed(*arguments, spent=spent):
            started = time.perf_counter()
            keep(*arguments)
            spent.append(time.perf_counter() - started)

        with tempfile.TemporaryDirectory() as folder, mock.patch.object(Run, "_keep", timed):
            nf.evolve(task, preset=preset, seed=0, seconds=10, keep_going=True, out=folder)
        shares.append(100 * sum(spent) / 10)
    return max(shares)


def started(folder, *arguments):
    """A process that has shown its first generation."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job passes on "ignore".
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    process = subprocess.Popen([*COMMAND, *arguments], cwd=folder, **pipes)
    while not (line := process.stderr.readline()).startswith(b"generation"):
        assert line, "it has ended"
    return process


def interrupt_seconds():
    """The slowest answer to Ctrl-C, with the checkpoint written and the process gone."""
    waits = []
    for run in "arm --preset lc-f", "recall --preset neon-dl1", "double-pole", "gym:Acrobot-v1":
        with tempfile.TemporaryDirectory() as folder:
            process = started(folder, "run", *run.split(), "--keep-going", "--seconds", "60")
            time.sleep(4)
            sent = time.perf_counter()
            process.send_signal(signal.SIGINT)
            process.communicate()
            waits.append(time.perf_counter() - sent)
    return max(waits)


# A checkpoint after every generation, so that many kills fall in the middle of a write.
EAGER = """
import sys
import neatfields as nf, neatfields.search.run as run
run._SECONDS_BETWEEN_CHECKPOINTS = 0
nf.resume(sys.argv[1], generations=10**9, callback=lambda _: print(flush=True))
"""


def runs_changed_by_kills(presets=("default", "lc-f", "neon", "hyperneat"), kills=20):
    changed, moments = 0, random.Random(0)
    for preset in presets:
        with tempfile.TemporaryDirectory() as folder:
            killed, whole = Path(folder, "killed"), Path(folder, "whole")
            run = partial(nf.evolve, "recall", preset=preset, seed=0, keep_going=True)
            run(generations=2, out=killed)
            for _ in range(kills):
                command = [sys.executable, "-c", EAGER, killed]
                with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                    assert process.stdout.readline()
                    time.sleep(moments.uniform(0, 0.1))
                    process.kill()
            end = checkpoint.read(killed / "checkpoint.msgpack").generation + 5
            nf.resume(killed, generations=end)
            run(generations=end, out=whole)
            changed += state_of(killed) != state_of(whole)
    return changed


def state_of(folder):
    saved = checkpoint.read(folder / "checkpoint.msgpack")
    timeless = [row.rpartition(",")[0] for row in (folder / "history.csv").read_text().splitlines()]
    return saved.brood, saved.fitness, saved.selection, saved.champion.model, timeless


def squares(size):
    return {"task": nf.task("large-square", size=size), "initial_size": (size, size)}


XOR = {"task": "xor", "preset": "neat"}
# name: (unit, limit, measurement)
ROWS = {
    "first-run": ("s", 25, lambda: start_up()[0]),
    "later-run": ("s", 1.5, lambda: start_up()[1]),
    "help": ("s", 0.3, lambda: start_up()[2]),
    "population-x10": (
        "times",
        12,
        partial(growth, {"population": 1000}, {"population": 10_000}, generations=50, **XOR),
    ),
    "population-x10-large": (
        "times",
        12,
        partial(growth, {"population": 10_000}, {"population": 100_000}, generations=20, **XOR),
    ),
    "area-x10": (
        "times",
        12,
        partial(growth, squares(12), squares(38), preset="lc-f", generations=20),
    ),
    "generations-x10": (
        "times",
        12,
        partial(growth, {"generations": 100}, {"generations": 1000}, **XOR),
    ),
    "generations-x10-default": (
        "times",
        12,
        partial(growth, {"generations": 1000}, {"generations": 10_000}, task="xor"),
    ),
    "population-100000": (
        "MiB",
        1024,
        lambda: peak_mebibytes(preset="neat", population=100_000, generations=50)[1],
    ),
    "memory-gain": ("MiB", 5, partial(memory_gain, "neat")),
    "memory-gain-default": ("MiB", 5, partial(memory_gain, "default")),
    "checkpoints": ("%", 5, checkpoint_share),
    "ctrl-c": ("s", 1, interrupt_seconds),
    "kills": ("runs changed", 0, runs_changed_by_kills),
}
