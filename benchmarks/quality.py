"""What the preset `default` costs in evaluations, beside the papers' best.

    python benchmarks/quality.py [papers] [beyond] [resized] [targets] [ingredients] [growing]

Seeds count up from 0, and `default` was tuned on seeds from 100. Intervals are of 95%.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import importlib
import math
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import geometric_mean

import numpy as np

import neatfields as nf
from neatfields.experiments import statistics
from neatfields.experiments.sheets import Sheet
from neatfields.search.lineages.lineage import Origin
from neatfields.sklearn import NeatRegressor

RUNS, LIMIT = 20, 1_000_000

# The best of the papers' own methods, and of any method.
PAPERS = {
    "double-pole": (5628, 585),
    "double-pole-no-velocity": (7908, 860),
    "double-pole-anti-wiggle": (23_957, 6061),
    "recall bits=2": (16_921, math.nan),
    "recall bits=3": (70_573, math.nan),
    "recall bits=3 strict=true": (282_426, math.nan),
    "large-square": (4017, math.nan),
    "four-patterns": (70_610, math.nan),
    "four-textures": (62_376, math.nan),
    "six-textures": (234_233, math.nan),
    "two-orientations": (213_798, math.nan),
    "area-borders": (321_885, math.nan),
}
BEYOND = {"two-orientations size=11": 0, "recall bits=4 strict=true": 0, "arm targets=10": 0.25}

SCALES = ["BIAS", "INPUT", "OUTPUT", "SELF", "INNER", "LATERAL"]
# The constants of search/lineages that take each ingredient out.
INGREDIENTS = {
    "nothing": {},
    "correlations": {"strategy.MOST_CORRELATED": 0},
    "scales by kind": {f"structure.{kind}_SCALE": 1.0 for kind in SCALES},
    "growing": {"selection.ORIGINS": (Origin.LARGE, Origin.SMALL)},
    "large lineages": {"selection.ORIGINS": (Origin.SMALL, Origin.GROWN)},
    "stalling": {"lineage.LEAST_GAIN": -1.0},
    "scouts": {"selection.FIRST_SCOUT": 10**9},
    "patches": {"structure.HALVINGS": 0},
    "offsets": {"builder.WINDOW": (0,)},
}
PROBES = ["double-pole-anti-wiggle", "xor", "recall bits=2", "recall bits=3 strict=true"]
PROBES += ["four-patterns", "six-textures"]
PROBE_LIMIT = 20_000


def runs_of(row, limit=LIMIT, runs=RUNS, executor=None):
    name, *parameters = row.split()
    variant = " ".join(["default", *(f"task.{one}" for one in parameters)])
    return nf.compare(name, [variant], runs=runs, evaluations=limit, executor=executor).runs[
        variant
    ]


def solved(runs):
    return f"{sum(run.solved for run in runs)}/{len(runs)}"


def papers():
    rows = []
    for row, (best, record) in PAPERS.items():
        cost = statistics.cost(runs := runs_of(row))
        rows.append([row, solved(runs), cost, best, best / cost.value, record])
    mean = ["geometric mean", "", "", "", geometric_mean(row[4] for row in rows), ""]
    return Sheet(["Task", "Solved", "Cost", "Papers' best", "Times fewer", "Record"], [*rows, mean])


def beyond():
    rows = []
    for row, published in BEYOND.items():
        runs = runs_of(row)
        rows.append([row, statistics.success(runs), published, statistics.cost(runs)])
    return Sheet(["Task", "Success", "Papers'", "Cost"], rows)


def resized():
    champions = [nf.evolve("large-square", seed=seed).best for seed in range(RUNS)]
    rows = []
    for size in 11, 33, 55:
        shares = []
        for seed, champion in enumerate(champions):
            task = nf.task("large-square", size=size, seed=seed)
            measures = task.measures(champion.resized((size, size), (size, size)))
            shares.append(measures["new_images_exact"] / 75)
        rows.append([f"{size}x{size}", statistics.mean(shares), min(shares)])
    return Sheet(["Size", "New images exact", "Worst champion"], rows)


def targets():
    runs = runs_of("arm targets=50", 100_000, runs=4)
    reached = [run.measures["new_targets_reached"] for run in runs]
    return Sheet(["Of 1,000 new targets", "Best run"], [[statistics.mean(reached), max(reached)]])


def take_out(constants):
    for path, value in constants.items():
        module, name = path.split(".")
        module = importlib.import_module(f"neatfields.search.lineages.{module}")
        assert hasattr(module, name), path
        setattr(module, name, value)


def ingredients():
    rows = []
    for name, constants in INGREDIENTS.items():
        with ProcessPoolExecutor(initializer=take_out, initargs=[constants]) as pool:
            costs = [statistics.cost(runs_of(row, PROBE_LIMIT, executor=pool)) for row in PROBES]
        rows.append([name, *(cost if np.isfinite(cost.value) else "unsolved" for cost in costs)])
    return Sheet(["Without", *PROBES], rows)


def curve_error(seed):
    rows = np.random.default_rng(0).uniform(-2, 2, (128, 2))
    heights = np.sin(2 * rows[:, 0]) * np.cos(2 * rows[:, 1])
    regressor = NeatRegressor(generations=2000, random_state=seed, settings={"workers": 1})
    return 1 - regressor.fit(rows, heights).score(rows, heights)


def growing():
    """The probes are solved before it counts, so it gets a task that is never finished."""
    rows = []
    for name in "nothing", "growing":
        with ProcessPoolExecutor(initializer=take_out, initargs=[INGREDIENTS[name]]) as pool:
            rows.append([name, statistics.mean(list(pool.map(curve_error, range(RUNS))))])
    return Sheet(["Without", "Variance unexplained"], rows)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (papers, beyond, resized, targets, ingredients, growing)
    }
    for name in sys.argv[1:] or parts:
        print(parts[name]().markdown(), flush=True)
