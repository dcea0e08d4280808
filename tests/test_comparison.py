import csv
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neatfields as nf
from neatfields.experiments import running, statistics
from neatfields.experiments.comparison import Comparison
from neatfields.experiments.setup import Outcome
from neatfields.search.folder import locked

BRIEF = {"runs": 3, "generations": 30, "workers": 1}


def outcome(solved, evaluations, fitness=0.0):
    return Outcome(0, solved, evaluations, fitness, 0.0, 0.0, {})


def timeless(comparison):
    return {
        name: [(run.seed, run.solved, run.evaluations, run.fitness) for run in runs]
        for name, runs in comparison.runs.items()
    }


def test_each_run_is_the_one_that_evolve_makes_with_its_seed():
    comparison = nf.compare("recall", ["neat population=50 task.bits=1"], **BRIEF)
    settings = {"preset": "neat", "population": 50, "generations": 30}
    results = [nf.evolve(nf.task("recall", bits=1), seed=seed, **settings) for seed in range(3)]
    assert list(timeless(comparison).values()) == [
        [(one.seed, one.solved, one.evaluations, one.best_fitness) for one in results]
    ]


def test_processes_and_executors_give_the_same_runs():
    def compare(**where):
        return timeless(nf.compare("xor", ["default", "neat"], **BRIEF | where))

    with ThreadPoolExecutor(2) as executor:
        assert compare() == compare(workers=2) == compare(executor=executor)


def test_an_interrupted_comparison_goes_on_where_it_stopped(tmp_path, monkeypatch):
    made = []

    def evolve(*arguments, **settings):
        made.append(settings["seed"])
        if len(made) == 4:
            raise KeyboardInterrupt
        return nf.evolve(*arguments, **settings)

    def compare(**changes):
        return timeless(nf.compare("xor", ["default", "neat"], out=tmp_path, **BRIEF | changes))

    whole = timeless(nf.compare("xor", ["default", "neat"], **BRIEF))
    monkeypatch.setattr(running, "evolve", evolve)
    with pytest.raises(KeyboardInterrupt):
        compare()
    with (tmp_path / "runs.jsonl").open("a") as file:
        file.write('["neat","cut sh')
    assert compare() == compare() == whole
    assert made == [0, 0, 1, 1, 1, 2, 2]
    assert compare(generations=2) != whole


def test_a_folder_that_is_in_use_foreign_or_damaged_is_left_alone(tmp_path):
    lock = locked(tmp_path)
    with pytest.raises(nf.InputError, match="another run is using"):
        nf.compare("xor", ["neat"], out=tmp_path, **BRIEF)
    lock.release()
    (tmp_path / "comparison.csv").write_text("mine")
    with pytest.raises(nf.InputError, match="would be overwritten"):
        nf.compare("xor", ["neat"], out=tmp_path, **BRIEF)
    (tmp_path / "runs.jsonl").write_bytes(b"[1, 2]\n[")
    with pytest.raises(nf.InputError, match=r"runs\.jsonl is damaged"):
        nf.compare("xor", ["neat"], out=tmp_path, **BRIEF)
    assert (tmp_path / "runs.jsonl").read_bytes() == b"[1, 2]\n["


@pytest.mark.parametrize(
    ("variants", "options", "message"),
    [
        ("neat", {}, "give a list"),
        ([], {}, "give a list"),
        (["neat", "naet"], {}, "variant 'naet'.*'neat'"),
        (["neat task.bits=2"], {}, "xor parameter"),
        (["neat"], {"seed": 1}, "leave 'seed' out"),
        (["neat"], {"runs": 0}, "runs"),
        (["neat"], {"workers": 0}, "workers"),
        (["neat", "neat minimize=true"], {}, "only some variants minimize"),
    ],
)
def test_mistakes_are_found_before_anything_runs(variants, options, message, tmp_path):
    with pytest.raises(nf.InputError, match=message):
        nf.compare("xor", variants, out=tmp_path / "new", **options)
    assert not (tmp_path / "new" / "runs.jsonl").exists()


def test_names_stay_text_in_every_file(tmp_path):
    name = "=1+1 | <b>$\\x$"
    nf.compare("xor", {name: {"preset": "neat"}}, out=tmp_path, **BRIEF)
    (row,) = csv.DictReader((tmp_path / "comparison.csv").read_text().splitlines())
    assert row["Variant"] == "'" + name
    assert float(row["Success low"]) <= float(row["Success"]) <= float(row["Success high"])
    assert r"| =1+1 \| \<b\>\$\\x\$ |" in (tmp_path / "comparison.md").read_text()
    header, rule, _ = (tmp_path / "comparison.md").read_text().splitlines()
    assert header.count("|") == rule.count("|")
    assert (tmp_path / "comparison.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_prints_the_table(command):
    status, output, progress = command("compare double-pole default 'neat population=50' --runs 5")
    assert status == 0
    assert "worse" in output.splitlines()[2]
    assert "neat population=50, seed 4" in progress


@pytest.mark.parametrize(("minimize", "finding"), [(False, "better"), (True, "worse")])
def test_failed_runs_come_last_in_the_order_of_their_fitness(minimize, finding):
    runs = {
        "slow": [outcome(True, 1000 + index) for index in range(5)],
        "high": [outcome(False, 20, 10 + index) for index in range(5)],
        "low": [outcome(False, 10, index) for index in range(5)],
    }
    comparison = Comparison(runs, minimize)
    assert comparison.test("slow", "high") == (pytest.approx(2 / math.comb(10, 5)), 1)
    assert comparison.test("high", "low").finding == finding
    assert comparison.test("low", "low").finding == "alike"


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=12)] * 2)
def test_the_advantage_counts_the_pairs(first, second):
    verdict = statistics.rank_sum(first, second)
    wins = [(one < other) + (one == other) / 2 for one in first for other in second]
    assert verdict.advantage == pytest.approx(np.mean(wins))
    assert 0 < verdict.p_value == pytest.approx(statistics.rank_sum(second, first).p_value)


def test_intervals_have_their_textbook_values():
    runs = [outcome(True, 100)] * 15 + [outcome(False, 1000)] * 5
    assert statistics.success(runs) == pytest.approx((0.75, 0.5313, 0.8881), abs=1e-4)
    assert statistics.evaluations(runs) == (100, 100, 100)
    assert statistics.cost(runs).value == 6500 / 15
    assert statistics.cost(runs[14:]).high == math.inf
    values = np.random.default_rng(0).normal(size=400)
    _, low, high = statistics.mean(values)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
