"""Look for slow spots: every encoding on every kind of task, and every call at two sizes.

python benchmarks/survey.py [runs] [calls]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import neatfields as nf
from neatfields.experiments.sheets import Sheet, shown
from neatfields.sklearn import NeatClassifier

PRESETS = "default", "neat", "lc-f", "neon", "hyperneat"
SEED, SECONDS = 4242, 1.5
ROWS = np.random.default_rng(SEED).normal(size=(50, 6))


def fitness(network):
    return -np.square(network.predict(ROWS, 2) - np.sin(ROWS[:, :2])).sum()


TASKS = {
    "recall, 5 bits": nf.task("recall", bits=5),
    "double pole, 1,000 steps": nf.task("double-pole-no-velocity", steps=1000),
    "textures, 15x15": nf.task("four-textures", size=15),
    "arm, 14 segments": nf.task("arm", segments=14, targets=3),
    "a function": nf.task(fitness, inputs=6, outputs=2),
    "Pendulum-v1": nf.task("gym:Pendulum-v1", episodes=1, steps=50),
}


def early_and_late(task, preset):
    run = partial(nf.evolve, task, preset=preset, seed=SEED, keep_going=True, workers=1)
    run(generations=2)
    rows = run(seconds=SECONDS).history
    span = max(len(rows) // 5, 1)
    rates = [
        (last.evaluations - first.evaluations) / (last.seconds - first.seconds)
        for first, last in [(rows[0], rows[span]), (rows[-1 - span], rows[-1])]
    ]
    return " to ".join(shown(rate / 1000) for rate in rates)


def runs():
    """Thousands of evaluations a second, in the first fifth of a run and in the last."""
    rows = [[name, *(early_and_late(task, one) for one in PRESETS)] for name, task in TASKS.items()]
    return Sheet(["Task", *PRESETS], rows)


def calls_at(side, population, rows, folder):
    generator, task = np.random.default_rng(SEED), nf.task("large-square", size=side)
    best = nf.evolve(task, seed=SEED, generations=5, out=folder / "run", keep_going=True).best
    search = nf.Search(12, 3, preset="neat", population=population, seed=SEED)
    table = generator.normal(size=(rows, 20))
    classifier = NeatClassifier(generations=100, random_state=SEED)
    return {
        "ask and tell": lambda: search.tell(generator.random(len(search.ask()))),
        "Search.save": partial(search.save, folder / "search"),
        "Search.load": partial(nf.Search.load, folder / "search"),
        "fit": partial(classifier.fit, table, table[:, :3].argmax(axis=1)),
        "predict": partial(classifier.predict, table),
        "save": partial(best.save, folder / "best.json"),
        "load": partial(nf.load, folder / "best.json"),
        "resume": partial(nf.resume, folder / "run"),
        **{f"export {to}": partial(best.export, folder / to, to) for to in ("onnx", "c", "python")},
        "report": partial(nf.pictures.report, folder / "run"),
    }


def milliseconds(call):
    call()
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def calls():
    """Fields of 13x13 and 41x41, populations of 500 and 5,000, and 700 and 7,000 rows."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        small, large = calls_at(13, 500, 700, Path(one)), calls_at(41, 5000, 7000, Path(other))
        rows = [[name, milliseconds(small[name]), milliseconds(large[name])] for name in small]
    return Sheet(["Call", "Small, ms", "Ten times as large, ms"], rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["runs", "calls"]:
        print({"runs": runs, "calls": calls}[name]().markdown(), flush=True)
