import math
import shutil
from pathlib import Path

import pytest

import neatfields as nf
from neatfields.experiments import published
from neatfields.experiments.published import Cell
from neatfields.experiments.reproduction import Reproduction
from neatfields.experiments.running import run_missing
from neatfields.experiments.setup import Outcome, Setup
from neatfields.experiments.store import Store

CELLS = published.cells()
NONE = math.nan


def recall(bits, runs, start=None, generations=3):
    values = {"preset": "neon", "generations": generations, "task": {"bits": bits}}
    return Setup.of(f"{bits} bits", "recall", values, runs, start)


def test_every_conclusion_names_cells():
    names = {name for one in published.conclusions() for pair in one.pairs for name in pair}
    assert names
    assert names <= CELLS.keys()


@pytest.mark.parametrize(
    ("success", "evaluations", "solved", "agrees"),
    [
        (1, 200, 8, True),
        (1, 100, 7, False),
        (1, 201, 10, False),
        (NONE, 49, 10, False),
        (NONE, 100, 0, False),
        (0, NONE, 2, True),
        (0.2, 500, 0, True),
        (NONE, NONE, 10, None),
    ],
)
def test_a_cell_agrees_within_a_fifth_and_a_factor_of_two(success, evaluations, solved, agrees):
    runs = [Outcome(seed, seed < solved, 100, 0, 0, 0, {}) for seed in range(10)]
    cell = Cell("table", recall(1, 10), success, evaluations, {})
    assert Reproduction({"cell": cell}, {"cell": runs}).agrees("cell") is agrees


def test_later_stages_take_the_solutions_in_turn_even_if_those_were_not_kept(tmp_path):
    first = recall(1, 8, generations=15)
    second, store = recall(2, 8, first), Store(tmp_path)
    run_missing([second], store, workers=1)
    solved = [run.seed for run in store.outcomes(first) if run.solved]
    assert 1 < len(solved) < 8
    for run in store.outcomes(second):
        start = nf.evolve(
            first.task, preset="neon", generations=15, seed=solved[run.seed % len(solved)]
        )
        own = nf.evolve(second.task, preset="neon", generations=3, seed=run.seed, start=start)
        assert run.fitness == own.best_fitness
    shutil.rmtree(tmp_path / "champions")
    run_missing([longer := recall(2, 10, first)], store, workers=1)
    assert len(store.outcomes(longer)) == 10
    assert len((tmp_path / "runs.jsonl").read_text().splitlines()) == 18
    store.close()


@pytest.mark.parametrize(("budget", "runs"), [(-1, 10), (600, 12)])
def test_a_costly_cell_gets_ten_runs(budget, runs):
    run_missing([setup := recall(1, 12)], store := Store(None), workers=1, budget=budget)
    assert [run.seed for run in store.outcomes(setup)] == list(range(runs))


@pytest.mark.parametrize(
    "name",
    [
        "large-square lfd2",
        "double-pole-anti-wiggle neat",
        "recall bits=2 hyperneat",
        "recall bits=2 neon-rank",
        "recall bits=1 strict=true neon-dl1",
    ],
)
def test_the_stored_runs_are_what_this_version_makes(name, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "benchmarks/reproduction/runs.jsonl", tmp_path)
    setup, stored, new = published.cells(runs=2)[name].setup, Store(tmp_path), Store(None)
    stored.close()
    run_missing([setup], new, workers=1)
    assert len(stored.outcomes(setup)) == 2
    for then, now in zip(stored.outcomes(setup), new.outcomes(setup), strict=True):
        assert (now.evaluations, now.fitness) == (then.evaluations, pytest.approx(then.fitness))


def test_the_command_writes_a_table_in_every_form(command, tmp_path):
    status, output, _ = command("reproduce neon-compression --runs 1 --workers 1 --out here")
    assert status == 0
    assert "neon-dl1 evolved back" in output
    assert "of 2 cells agree" in output
    for suffix in "csv", "md", "png":
        assert (tmp_path / "here" / f"neon-compression.{suffix}").stat().st_size > 0


@pytest.mark.parametrize("line", ["reproduce", "reproduce neon-pole"])
def test_the_command_names_the_tables(command, line):
    status, _, error = command(line)
    assert status == 2
    assert "neon-poles" in error
