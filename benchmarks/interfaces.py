"""The rows of speed.py that time the ways in for users' own problems. Each returns two rates."""

import time
import timeit
from pathlib import Path

import gymnasium
import neat
import neat_python_peer
import numpy as np

import neatfields as nf


def rate(work, count, calls):
    work()
    return count * calls / np.median(timeit.repeat(work, number=calls, repeat=7))


def networks_of_both(inputs, neurons, count):
    """Generations with `neurons * (inputs + 1)` connections in each network."""
    config = neat_python_peer.configuration(inputs + 1, count, "tanh", True, neurons)
    genomes = neat.Population(config, seed=0).population.values()
    theirs = [neat.nn.FeedForwardNetwork.create(genome, config) for genome in genomes]
    search = nf.Search(inputs, neurons, population=count, seed=0, recurrent=False)
    # Our first generation also watches the range of its inputs, so the second stands for a run.
    search.tell(np.zeros(len(search.ask())))
    assert search.ask()[0].connections == sum(len(node[-1]) for node in theirs[0].node_evals)
    return search.ask(), theirs


def flock_step(count=1000):
    ours, theirs = networks_of_both(4, 1, count)
    rows = np.random.default_rng(0).random((count, 5))
    own_rows, pairs = rows[:, :4].copy(), list(zip(theirs, rows.tolist(), strict=True))
    return (
        rate(lambda: ours.step(own_rows), count, 500),
        rate(lambda: [network.activate(row) for network, row in pairs], count, 10),
    )


def step(inputs, neurons):
    ours, theirs = (networks[0] for networks in networks_of_both(inputs, neurons, 2))
    row = tuple(np.random.default_rng(0).random(inputs + 1).tolist())
    own_row = row[:-1]
    return rate(lambda: ours.step(own_row), 1, 20_000), rate(
        lambda: theirs.activate(row), 1, 20_000
    )


def predict(count=10_000):
    ours, theirs = (networks[0] for networks in networks_of_both(9, 2, 2))
    rows = np.random.default_rng(0).random((count, 10))
    own_rows, listed = rows[:, :9].copy(), rows.tolist()
    return (
        rate(lambda: ours.predict(own_rows), count, 100),
        rate(lambda: [theirs.activate(row) for row in listed], count, 1),
    )


def beside_bare(name):
    """A whole run with environments stepped one by one, beside stepping and resetting alone."""
    task = nf.task(f"gym:{name}", native=False)
    settings = {"workers": 1, "keep_going": True, "seed": 0}
    nf.evolve(task, generations=1, population=2, **settings)
    result = nf.evolve(task, seconds=4, **settings)
    environment = gymnasium.make(name)
    actions = np.random.default_rng(0).integers(2, size=result.steps).tolist()
    resets = result.evaluations * task.episodes
    seconds = 0.0
    for seed, part in enumerate(np.array_split(actions, resets)):
        listed, started = part.tolist(), time.perf_counter()
        environment.reset(seed=seed)
        for action in listed:
            if environment.step(action)[2]:
                # Random play fails sooner than ours, and its extra resets are not timed.
                seconds += time.perf_counter() - started
                environment.reset()
                started = time.perf_counter()
        seconds += time.perf_counter() - started
    return result.steps / result.seconds, result.steps / seconds


def steps_a_second(task, **settings):
    nf.evolve(task, generations=1, **settings)
    runs = [
        nf.evolve(task, seed=seed, workers=1, keep_going=True, generations=20, **settings)
        for seed in range(3)
    ]
    return sum(run.steps for run in runs) / sum(run.seconds for run in runs)


def cart_pole():
    theirs = [neat_python_peer.run("cart-pole", 150, 20, seed) for seed in range(3)]
    their_rate = sum(run.steps for run in theirs) / sum(run.seconds for run in theirs)
    return steps_a_second("gym:CartPole-v1"), their_rate


def compiled_task():
    """The example beside the built-in task with as many inputs, at the same episode length."""
    example = nf.task(f"{Path(__file__).parents[1] / 'examples' / 'swing_up.py'}:task")
    built_in = nf.task("double-pole-no-velocity", steps=400)
    return steps_a_second(example, population=1000), steps_a_second(built_in, population=1000)
