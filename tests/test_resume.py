import csv
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

import neatfields as nf
from neatfields.search import checkpoint

CASES = {
    "default": ("recall", {}),
    "fields": (nf.task("area-borders", size=4), {"preset": "lfd4", "insert_field_rate": 0.05}),
    "acyclic": ("xor", {"preset": "neat", "recurrent": False, "crossover_chance": 0.5}),
    "tested": (nf.task("double-pole-anti-wiggle", steps=50), {"preset": "neat"}),
    "neon": ("recall", {"preset": "neon-dl3", "split_rate": 0.1, "effects_above": 0}),
    "compressed": ("recall", {"preset": "neon-dl2", "compress": True}),
    "rank": (nf.task("double-pole-anti-wiggle", steps=50), {"preset": "neon-rank"}),
    "hyperneat": ("recall", {"preset": "hyperneat", "minimize": True}),
    "gym": (nf.task("gym:Pendulum-v1", steps=3), {"workers": 1}),
}
SMALL = {"seed": 2, "population": 30, "keep_going": True}


def contents(folder):
    """All of a run that does not depend on the clock."""
    saved = checkpoint.read(folder / "checkpoint.msgpack")
    saved.history = [row._replace(seconds=0) for row in saved.history]
    saved.run.birthmark = ""
    with (folder / "history.csv").open() as file:
        rows = [row | {"seconds": 0} for row in csv.DictReader(file)]
    texts = [(folder / name).read_text() for name in ("best.json", "settings.toml")]
    return saved, rows, texts


def failing_at(call):
    """A fitness function with large inputs, which raises at one of its calls."""
    calls = iter(range(10**9))

    def fitness(network):
        if next(calls) == call:
            raise KeyboardInterrupt
        return -abs(network.step([300.0, 1.0])[0] - 0.3)

    return fitness


@pytest.mark.parametrize("case", CASES)
def test_a_resumed_run_is_the_run_that_never_stopped(case, tmp_path):
    task, settings = CASES[case]
    whole = nf.evolve(task, generations=24, out=tmp_path / "whole", **SMALL, **settings)
    nf.evolve(task, generations=1, out=tmp_path / "parts", **SMALL, **settings)
    for generations in 11, 24, 24:
        parts = nf.resume(tmp_path / "parts", generations=generations)
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")
    assert (parts.evaluations, parts.steps) == (whole.evaluations, whole.steps)
    assert parts.effects == whole.effects


@pytest.mark.parametrize("call", [0, 30, 31, 100])
def test_an_interruption_in_mid_generation_loses_only_that_generation(call, tmp_path):
    settings = {"inputs": 2, "outputs": 1, "generations": 6, **SMALL}
    nf.evolve(failing_at(-1), out=tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        nf.evolve(failing_at(call), out=tmp_path / "parts", **settings)
    with pytest.raises(nf.InputError, match="give it again"):
        nf.resume(tmp_path / "parts")
    nf.resume(tmp_path / "parts", failing_at(-1))
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


@pytest.mark.parametrize("preset", ["default", "lc-f", "neon", "hyperneat"])
def test_a_search_is_saved_at_any_point(preset, tmp_path):
    def answers(search):
        return search.ask().step(np.full((20, 2), 500.0))[:, 0]

    champion = nf.evolve("xor", preset=preset, seed=0, generations=3)
    for start in None, champion:
        straight, saved = (
            nf.Search(2, 1, preset=preset, seed=1, population=20, start=start) for _ in range(2)
        )
        for _ in range(5):
            saved.save(tmp_path / "search")
            saved = nf.Search.load(tmp_path / "search")
            np.testing.assert_array_equal(fitness := answers(straight), answers(saved))
            saved.save(tmp_path / "search")
            saved = nf.Search.load(tmp_path / "search")
            straight.tell(fitness)
            saved.tell(fitness)
        assert saved.best.contents[1:] == straight.best.contents[1:]
        assert (saved.generation, saved.best_fitness) == (5, straight.best_fitness)


@pytest.mark.parametrize("preset", ["default", "neat", "neon", "neon-rank"])
def test_a_resume_may_change_settings(preset, tmp_path):
    earlier = nf.evolve("recall", preset=preset, generations=5, out=tmp_path, **SMALL)
    for step, changes in enumerate([{"population": 7}, {"population": 90, "workers": 1}], 2):
        later = nf.resume(tmp_path, generations=5 * step, **changes)
        assert sum(size for _, size in later.history[-1].census) == changes["population"]
        assert later.task.score(later.best) == later.best_fitness >= earlier.best_fitness
    assert "population = 90" in (tmp_path / "settings.toml").read_text()


def test_a_resume_may_change_the_selection(tmp_path):
    nf.evolve("recall", preset="neat", generations=9, out=tmp_path, **SMALL)
    assert nf.resume(tmp_path, generations=11, selection="rank").history[-1].species == 1
    assert nf.resume(tmp_path, generations=30, selection="species").history[-1].species > 1
    with pytest.raises(nf.InputError, match="'selection' cannot go from 'species' to 'lineages'"):
        nf.resume(tmp_path, selection="lineages")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"recurrent": False}, "'recurrent' cannot go from True to False"),
        ({"weight_step": 0.5}, "'weight_step' cannot go from"),
        ({"minimize": True}, "'minimize' cannot go from"),
        ({"connection_limit": 1}, "raise 'connection_limit'"),
        ({"populaton": 5}, "did you mean 'population'"),
        ({"task": "xor"}, "is 'recall', not 'xor'"),
    ],
)
def test_a_change_that_would_spoil_the_genomes_is_refused(changes, message, tmp_path):
    nf.evolve("recall", preset="neon", generations=3, out=tmp_path, **SMALL)
    before = contents(tmp_path)
    with pytest.raises(nf.InputError, match=message):
        nf.resume(tmp_path, **changes)
    assert contents(tmp_path) == before


def test_new_limits_and_goals_take_effect(tmp_path):
    assert nf.evolve("xor", seed=0, seconds=1e-9, out=tmp_path).generations == 1
    assert nf.resume(tmp_path, generations=3).generations == 3
    reached = nf.resume(tmp_path, goal=1.0, generations=9)
    assert (reached.solved, reached.generations) == (True, 3)
    raised = nf.resume(tmp_path, goal=5.0)
    assert (raised.solved, raised.generations) == (False, 9)
    assert nf.resume(tmp_path, evaluations=5000).evaluations in range(5000, 5200)


def test_two_runs_cannot_share_a_folder(tmp_path):
    def intrude(_):
        code = f"import neatfields; neatfields.resume({str(tmp_path)!r})"
        refusals.append(subprocess.run([sys.executable, "-c", code], capture_output=True).stderr)

    refusals = []
    nf.evolve("xor", generations=1, out=tmp_path, callback=intrude)
    assert b"another run is using" in refusals[0]


@pytest.mark.parametrize("writes", range(4))
def test_a_full_disk_leaves_the_last_good_checkpoint_and_says_so(writes, tmp_path, monkeypatch):
    def fsync(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    def fill_the_disk(status):
        if status.generation == 3:
            monkeypatch.setattr("os.fsync", fsync)

    room = iter(range(writes))
    nf.evolve("recall", generations=9, out=tmp_path / "whole", **SMALL)
    monkeypatch.setattr("neatfields.search.run._SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(OSError, match=r"(?s)No space left.*last good checkpoint is of generation"):
        nf.evolve("recall", generations=9, out=tmp_path / "parts", callback=fill_the_disk, **SMALL)
    monkeypatch.undo()
    nf.resume(tmp_path / "parts")
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


KILLED = """
import sys, neatfields as nf, neatfields.search.run as run
run._SECONDS_BETWEEN_CHECKPOINTS = 0.01
nf.resume(sys.argv[1], generations=1500, callback=lambda status: print(flush=True))
"""


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_a_run_that_is_killed_again_and_again_ends_the_same(tmp_path):
    nf.evolve("recall", generations=1500, out=tmp_path / "whole", **SMALL)
    nf.evolve("recall", generations=1, out=tmp_path / "parts", **SMALL)
    chooser = random.Random(0)
    for number in signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGKILL:
        command = [sys.executable, "-c", KILLED, tmp_path / "parts"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(chooser.uniform(0, 0.04))
            process.send_signal(number)
    nf.resume(tmp_path / "parts")
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


def test_sigterm_writes_a_checkpoint_and_gives_the_signal_back(tmp_path):
    def terminate(status):
        if status.generation == 4:
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(SystemExit, match="143"):
        nf.evolve("recall", out=tmp_path, callback=terminate)
    assert nf.Search.load(tmp_path).generation == 4
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_only_the_users_own_folder_runs_the_code_that_it_names(tmp_path):
    source = tmp_path / "mine.py"
    source.write_text("open(__file__ + '.ran', 'w').close()\ndef score(network): return 1.0\n")
    task = nf.task(f"{source}:score", inputs=1, outputs=1)
    nf.evolve(task, generations=1, out=tmp_path / "own", **SMALL)
    assert nf.resume(tmp_path / "own", generations=2).generations == 2

    (tmp_path / "mine.py.ran").unlink()
    shutil.copytree(tmp_path / "own", tmp_path / "copy")
    with pytest.raises(nf.InputError, match="if you trust that"):
        nf.resume(tmp_path / "copy")
    nf.Search.load(tmp_path / "copy")
    with suppress(nf.InputError):
        nf.pictures.replay(nf.load(tmp_path / "copy"), tmp_path / "film.gif")
    assert not (tmp_path / "mine.py.ran").exists()
    assert nf.resume(tmp_path / "copy", f"{source}:score", generations=3).generations == 3


def test_a_long_history_is_whole_on_disk_and_evenly_thinned_in_memory(tmp_path):
    settings = SMALL | {"preset": "neat", "population": 2}
    nf.evolve("xor", generations=2500, out=tmp_path, **settings)
    result = nf.resume(tmp_path, generations=4100)
    assert [row.generation for row in result.history] == [*range(1, 4100, 4), 4100]
    assert [int(row["generation"]) for row in contents(tmp_path)[1]] == list(range(1, 4101))
