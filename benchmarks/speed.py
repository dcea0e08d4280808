"""Time neatfields beside its baselines, on one core, and print the ratios.

    python benchmarks/speed.py [ROW...]

Both sides of a row run in turn, seed by seed. Importing and compiling are left out.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from functools import partial

import neat_python_peer
import numpy as np
import scipy_baseline

import neatfields as nf
from neatfields.presets import resolve
from neatfields.search.evaluation import evaluate
from neatfields.search.population import Population

SEEDS = range(3)


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def beside_neat_python(task, population, generations, unit):
    """The whole loop, set-up included. Our runs are short, so ten seeds go with each of theirs."""
    settings = {"population": population, "generations": generations, "keep_going": True}
    run = partial(nf.evolve, task, preset="neat", workers=1, **settings)
    run(seed=0)
    neat_python_peer.run(task, 20, 1, 0)
    ours, theirs = [], []
    for seed in SEEDS:
        theirs.append(neat_python_peer.run(task, population, generations, seed))
        ours += [run(seed=10 * seed + repeat) for repeat in range(10)]
    return [
        sum(getattr(one, unit) for one in runs) / sum(one.seconds for one in runs)
        for runs in (ours, theirs)
    ]


def evolved(task, preset, generations, seed, **settings):
    """A population at the end of a run, and the task that it ran on."""
    task = task.seeded(seed)
    population = Population(task.interface, resolve(preset, workers=1, **settings), seed)
    for _ in range(generations):
        population.breed()
        population.judge(evaluate(population, task).fitness)
    return population, task


def beside_scipy(task, generations, size):
    """We develop, run and score. SciPy gets its matrices ready made, and only runs them."""
    ours = theirs = 0.0
    for seed in SEEDS:
        population, seeded = evolved(task, "lc-f", generations, seed, population=size)
        population.parents.unchanged[:] = False
        networks = population.develop(np.arange(size))
        images = seeded.trials.phases[0].inputs
        built = [scipy_baseline.matrices(networks, index) for index in range(size)]
        expected = [scipy_baseline.respond(*pair, images) for pair in built]
        assert np.median(abs(seeded.trials.responses(networks)[:, 0] - expected)) < 1e-5
        for _ in range(3):
            ours += seconds_of(partial(evaluate, population, seeded))
            for pair in built:
                theirs += seconds_of(partial(scipy_baseline.respond, *pair, images))
    return [3 * size * len(SEEDS) / seconds for seconds in (ours, theirs)]


# name: (unit, target ratio, measurement)
ROWS = {
    "xor-1000": ("generations", 120, partial(beside_neat_python, "xor", 1000, 50, "generations")),
    "xor-150": ("generations", 60, partial(beside_neat_python, "xor", 150, 50, "generations")),
    "recall": ("evaluations", 250, partial(beside_neat_python, "recall", 1000, 20, "evaluations")),
    "double-pole-no-velocity": (
        "steps",
        100,
        partial(beside_neat_python, "double-pole-no-velocity", 1000, 20, "steps"),
    ),
    "large-square": ("evaluations", 5, partial(beside_scipy, nf.task("large-square"), 100, 100)),
}


def main(names):
    print("| Work | Unit | neatfields | Baseline | Ratio | Target |\n|---|---|---|---|---|---|")
    for name in names or ROWS:
        unit, target, measure = ROWS[name]
        ours, theirs = measure()
        print(
            f"| {name} | {unit}/s | {ours:,.0f} | {theirs:,.1f} | {ours / theirs:.1f} | {target} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
