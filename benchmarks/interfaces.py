"""The rows of speed.py that time the ways in for users' own problems. Each returns two rates."""

import time
import timeit
from functools import partial
from pathlib import Path

import gymnasium
import neat
import neat_python_peer
import numpy as np

import neatfields as nf


def rates(count, ours, our_calls, theirs, their_calls):
    """The sides take turns, so that a slow spell of the machine falls on both."""
    ours(), theirs()
    sides = (ours, our_calls), (theirs, their_calls)
    seconds = [
        [timeit.timeit(work, number=calls) / calls for work, calls in sides] for _ in range(51)
    ]
    return count / np.median(seconds, axis=0)


def networks_of_both(inputs, neurons, count):
    """Generations with `neurons * (inputs + 1)` connections in each network."""
    config = neat_python_peer.configuration(inputs + 1, count, "tanh", True, neurons)
    genomes = neat.Population(config, seed=0).population.values()
    theirs = [neat.nn.FeedForwardNetwork.create(genome, config) for genome in genomes]
    search = nf.Search(inputs, neurons, preset="neat", population=count, seed=0, recurrent=False)
    assert search.ask()[0].connections == sum(len(node[-1]) for node in theirs[0].node_evals)
    return search.ask(), theirs


def flock_step(count=1000):
    ours, theirs = networks_of_both(4, 1, count)
    rows = np.random.default_rng(0).random((count, 5))
    own_rows, pairs = rows[:, :4].copy(), list(zip(theirs, rows.tolist(), strict=True))
    return rates(
        count,
        lambda: ours.step(own_rows),
        500,
        lambda: [network.activate(row) for network, row in pairs],
        10,
    )


def step(inputs, neurons):
    ours, theirs = (networks[0] for networks in networks_of_both(inputs, neurons, 2))
    row = tuple(np.random.default_rng(0).random(inputs + 1).tolist())
    own_row = row[:-1]
    return rates(1, lambda: ours.step(own_row), 20_000, lambda: theirs.activate(row), 20_000)


def predict(count=10_000):
    ours, theirs = (networks[0] for networks in networks_of_both(9, 2, 2))
    rows = np.random.default_rng(0).random((count, 10))
    own_rows, listed = rows[:, :9].copy(), rows.tolist()
    return rates(
        count,
        lambda: ours.predict(own_rows),
        100,
        lambda: [theirs.activate(row) for row in listed],
        1,
    )


class Timed(gymnasium.Wrapper):
    """Adds up the time spent inside environments. Its own cost counts as ours."""

    seconds = 0.0

    def step(self, action):
        started = time.perf_counter()
        outcome = self.env.step(action)
        Timed.seconds += time.perf_counter() - started
        return outcome

    def reset(self, **options):
        started = time.perf_counter()
        outcome = self.env.reset(**options)
        Timed.seconds += time.perf_counter() - started
        return outcome


def beside_bare(name):
    """A whole run with environments stepped one by one, beside the time spent inside them."""
    run = partial(nf.evolve, lambda: Timed(gymnasium.make(name)), keep_going=True, seed=0)
    run(generations=1)
    Timed.seconds = 0.0
    result = run(seconds=8)
    return result.steps / result.seconds, result.steps / Timed.seconds


def steps_a_second(task, population, generations):
    run = partial(nf.evolve, task, preset="neat", population=population, workers=1, keep_going=True)
    run(generations=1)
    runs = [run(seed=seed, generations=generations) for seed in range(3)]
    return sum(run.steps for run in runs) / sum(run.seconds for run in runs)


def cart_pole(population, generations):
    theirs = [neat_python_peer.run("cart-pole", population, generations, seed) for seed in range(3)]
    their_rate = sum(run.steps for run in theirs) / sum(run.seconds for run in theirs)
    return steps_a_second("gym:CartPole-v1", population, generations), their_rate


def compiled_task():
    """The example beside the built-in task with as many inputs, at the same episode length."""
    example = nf.task(f"{Path(__file__).parents[1] / 'examples' / 'swing_up.py'}:task")
    built_in = nf.task("double-pole-no-velocity", steps=400)
    return steps_a_second(example, 1000, 20), steps_a_second(built_in, 1000, 20)
