"""Time neatfields beside its baselines, on one core, and print the ratios.

    python benchmarks/speed.py [ROW...]

Both sides of a row run in turn, seed by seed. Importing and compiling are left out.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from functools import partial

import cmaes_peer
import interfaces
import limits
import neat_python_peer
import numpy as np
import numpy_hyperneat
import scalar_arm
import scipy_baseline

import neatfields as nf
from neatfields.encodings.fields.encoding import FieldEncoding
from neatfields.experiments.sheets import shown
from neatfields.network import file
from neatfields.network.trials import Phase, Trials
from neatfields.presets import resolve
from neatfields.search.evaluation import evaluate
from neatfields.search.population import Population

SEEDS = range(3)
POLES = "double-pole-no-velocity"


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
    population = Population(
        task.interface, preset, resolve(preset, workers=1, seed=seed, **settings)
    )
    for _ in range(generations):
        population.breed()
        population.judge(*evaluate(population, task)[:3])
    population.parents.unchanged[:] = False
    return population, task


def rates(pairs, count):
    """Both sides' work a second, from pairs of functions that each do `count` pieces of it."""
    ours = theirs = calls = 0
    for our_work, their_work in pairs:
        our_work(), their_work()
        for _ in range(3):
            ours, theirs = ours + seconds_of(our_work), theirs + seconds_of(their_work)
            calls += 1
    return [calls * count / seconds for seconds in (ours, theirs)]


def scipy_work(networks, images, our_responses):
    """SciPy gets its matrices ready made, and only runs them."""
    built = [scipy_baseline.matrices(networks, index) for index in range(networks.network_count)]

    def work():
        return [scipy_baseline.respond(*pair, images) for pair in built]

    assert np.median(abs(our_responses[:, 0] - work())) < 1e-5
    return work


def beside_scipy(task, generations, size):
    def pair(seed):
        population, seeded = evolved(task, "lc-f", generations, seed, population=size)
        networks, trials = population.develop(np.arange(size)), seeded.trials
        theirs = scipy_work(networks, trials.phases[0].inputs, trials.responses(networks))
        return partial(evaluate, population, seeded), theirs

    return rates(map(pair, SEEDS), size)


def one_episode_beside_scipy(size=20):
    """Networks evolved for the large square at 84x84, each developed and run on one image."""

    def pair(seed):
        task = nf.task("large-square", size=84)
        population, seeded = evolved(task, "lc-f", 40, seed, population=size, initial_size=(84, 84))
        image = seeded.trials.phases[0].inputs[:1]
        trials, networks = Trials([Phase(image)]), population.develop(np.arange(size))

        def ours():
            for index in range(size):
                trials.responses(population.develop(np.array([index])))

        return ours, scipy_work(networks, image, trials.responses(networks))

    return rates(map(pair, SEEDS), size)


def beside_scalar_arm(size=1000):
    def pair(seed):
        population, task = evolved(nf.task("arm"), "lc-f", 100, seed, population=size)
        networks = population.develop(np.arange(size))
        theirs = partial(scalar_arm.fitness, networks, task.arm.goals, task.segments)
        assert np.median(abs(theirs() / population.fitness - 1)) < 1e-4
        return partial(evaluate, population, task), theirs

    return rates(map(pair, SEEDS), size)


def beside_numpy_hyperneat(size=100):
    def pair(seed):
        population, task = evolved(nf.task("large-square"), "hyperneat", 100, seed, population=size)
        patterns = [
            file.stored(
                FieldEncoding.develop(population.encoding, population.brood, np.array([index]))
            )
            for index in range(size)
        ]
        questions, images = numpy_hyperneat.questions(task.size), task.trials.phases[0].inputs

        def theirs():
            return [numpy_hyperneat.respond(pattern, questions, images) for pattern in patterns]

        ours = task.trials.responses(population.develop(np.arange(size)))
        assert np.median(abs(ours[:, 0] - theirs())) < 1e-4
        return partial(evaluate, population, task), theirs

    return rates(map(pair, SEEDS), size)


def neon_beside_neat(task):
    """Generations 130 to 150, in which a DL1 genome has about 100 genes."""

    def cost(preset, seed):
        seen = []
        settings = {"population": 1000, "generations": 150, "keep_going": True, "workers": 1}
        nf.evolve(task, preset=preset, seed=seed, callback=seen.append, **settings)
        return seen[-1].evaluations - seen[129].evaluations, seen[-1].seconds - seen[129].seconds

    totals = np.sum([[cost("neon-dl1", seed), cost("neat", seed)] for seed in range(10)], axis=0)
    return totals[:, 0] / totals[:, 1]


def beside_cmaes():
    """Solutions a second, by the median time to solve."""
    run = partial(nf.evolve, POLES, workers=1)
    run()
    times = [(run(seed=seed).seconds, cmaes_peer.seconds_to_solve(seed)) for seed in range(41)]
    return 1 / np.median(times, axis=0)


def default_beside_neat(task, **settings):
    def rate(preset):
        run = partial(nf.evolve, task, preset=preset, workers=1, **settings)
        runs = [run(seed=seed) for seed in range(21)][1:]
        return sum(one.evaluations for one in runs) / sum(one.seconds for one in runs)

    return rate("default"), rate("neat")


def two_workers(task, generations, **settings):
    """Generations a second with two workers and with one, after the first."""

    def seconds(workers, seed):
        chosen = {"workers": workers, "seed": seed, "generations": generations, "keep_going": True}
        history = nf.evolve(task, **chosen, **settings).history
        return history[-1].seconds - history[0].seconds

    seconds(1, 0)
    return (generations - 1) / np.mean([[seconds(2, seed), seconds(1, seed)] for seed in SEEDS], 0)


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
    "time-to-solve": ("solutions", 2, beside_cmaes),
    "default-until-solved": ("evaluations", 0.33, partial(default_beside_neat, POLES)),
    "default-short-episodes": (
        "evaluations",
        0.33,
        partial(default_beside_neat, nf.task(POLES, steps=100), evaluations=5000, keep_going=True),
    ),
    "large-square": ("evaluations", 5, partial(beside_scipy, nf.task("large-square"), 100, 100)),
    "four-patterns": ("evaluations", 5, partial(beside_scipy, nf.task("four-patterns"), 100, 1000)),
    "one-episode-84x84": ("evaluations", 3, one_episode_beside_scipy),
    "arm": ("evaluations", 8, beside_scalar_arm),
    "hyperneat": ("evaluations", 4, beside_numpy_hyperneat),
    "neon": ("evaluations", 0.5, partial(neon_beside_neat, "recall")),
    "flock-step": ("network steps", 50, interfaces.flock_step),
    "step-5": ("steps", 1, partial(interfaces.step, 4, 1)),
    "step-100": ("steps", 10, partial(interfaces.step, 19, 5)),
    "predict": ("rows", 200, interfaces.predict),
    "acrobot-share": ("steps", 0.85, partial(interfaces.beside_bare, "Acrobot-v1")),
    "lunar-lander-share": ("steps", 0.85, partial(interfaces.beside_bare, "LunarLander-v3")),
    "cart-pole-share": ("steps", 0.85, partial(interfaces.beside_bare, "CartPole-v1")),
    "cart-pole-150": ("steps", 20, partial(interfaces.cart_pole, 150, 20)),
    "cart-pole-1000": ("steps", 20, partial(interfaces.cart_pole, 1000, 10)),
    "compiled-task": ("steps", 0.5, interfaces.compiled_task),
    "two-threads": (
        "generations",
        1.7,
        partial(two_workers, "area-borders", 60, preset="lc-f", population=1000),
    ),
    "two-processes": ("generations", 1.7, partial(two_workers, "gym:Acrobot-v1", 6)),
}


def main(names):
    print("| Work | Unit | neatfields | Baseline | Ratio | Target |\n|---|---|---|---|---|---|")
    for name in [name for name in names or ROWS if name not in limits.ROWS]:
        unit, target, measure = ROWS[name]
        ours, theirs = measure()
        figures = f"{shown(ours)} | {shown(theirs)} | {shown(ours / theirs)} | {target}"
        print(f"| {name} | {unit}/s | {figures} |", flush=True)
    print("\n| Work | Unit | neatfields | Limit |\n|---|---|---|---|")
    for name in [name for name in names or limits.ROWS if name in limits.ROWS]:
        unit, limit, measure = limits.ROWS[name]
        print(f"| {name} | {unit} | {shown(measure())} | {limit} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
