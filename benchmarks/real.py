"""`default` beside neat-python at equal time, judged on episodes and rows that neither has seen.

    python benchmarks/real.py [PROBLEM...]

Each run has one core. Ours ends when it counts itself solved or at the time limit, and neat-python
then gets as long as ours took, and at least one generation. Both play three episodes a network.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import gymnasium
import neat
import neat_python_peer
import numpy as np
from minatar.gym import BaseEnv
from scipy.special import log_softmax
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import neatfields as nf
from neatfields.experiments.sheets import Sheet, shown
from neatfields.sklearn import NeatClassifier

SEEDS = range(5)
NEW_EPISODES = range(2**31, 2**31 + 100)  # Training seeds lie below.


def evolved_by_peer(inputs, outputs, fitness, seconds, seed):
    """The best of its last generation. `fitness` takes a network and the generation."""
    config = neat_python_peer.configuration(inputs, 150, "sigmoid", True, outputs)
    population, end = neat.Population(config, seed=seed), time.perf_counter() + seconds
    network_of, leaders = partial(neat.nn.FeedForwardNetwork.create, config=config), []

    def evaluate(genomes, _):
        for _, genome in genomes:
            genome.fitness = fitness(network_of(genome), population.generation)
        leaders.append(network_of(max(genomes, key=lambda pair: pair[1].fitness)[1]))

    while time.perf_counter() < end:
        population.run(evaluate, 1)
    return leaders[-1]


def mean_return(environment, act, seeds, reset=lambda: None):
    total = 0.0
    for seed in seeds:
        (observation, _), over = environment.reset(seed=seed), False
        reset()
        while not over:
            observation, reward, terminated, truncated, _ = environment.step(act(observation))
            total, over = total + reward, terminated or truncated
    return total / len(seeds)


def control(source, limit, seed):
    result = nf.evolve(source, seed=seed, seconds=limit, workers=1)
    environment, best = result.task.make(), result.best
    ours = mean_return(environment, partial(result.task.act, best), NEW_EPISODES, best.reset)
    space = environment.action_space
    is_discrete = isinstance(space, gymnasium.spaces.Discrete)

    def act(network, observation):
        outputs = np.array(network.activate(observation.astype(float).ravel().tolist()))
        return outputs.argmax() if is_discrete else space.low + outputs * (space.high - space.low)

    def fitness(network, generation):
        first = 10**6 * seed + 3 * generation
        return mean_return(environment, partial(act, network), range(first, first + 3))

    inputs, outputs = (
        gymnasium.spaces.flatdim(one) for one in (environment.observation_space, space)
    )
    peer = evolved_by_peer(inputs, outputs, fitness, result.seconds, seed)
    return ours, mean_return(environment, partial(act, peer), NEW_EPISODES), result.seconds


def breakout():
    return gymnasium.wrappers.TimeLimit(BaseEnv("breakout", use_minimal_action_set=True), 1000)


def digits(limit, seed):
    rows, new_rows, labels, new_labels = train_test_split(
        *load_digits(return_X_y=True), random_state=seed
    )
    classifier = NeatClassifier(generations=None, seconds=limit, random_state=seed)
    classifier.set_params(settings={"workers": 1}).fit(rows, labels)

    def outputs(network, some):
        return np.array([network.activate(row) for row in (some / 16).tolist()])

    def fitness(network, generation):
        """On 100 new rows a generation, or it would hardly get through one."""
        batch = np.random.default_rng([seed, generation]).choice(len(rows), 100)
        return log_softmax(8 * outputs(network, rows[batch]), 1)[range(100), labels[batch]].mean()

    peer = evolved_by_peer(64, 10, fitness, limit, seed)
    theirs = np.mean(outputs(peer, new_rows).argmax(axis=1) == new_labels)
    return classifier.score(new_rows, new_labels), theirs, limit


PROBLEMS = {
    "CartPole-v1": (475, partial(control, "gym:CartPole-v1", 120)),
    "Acrobot-v1": (-100, partial(control, "gym:Acrobot-v1", 120)),
    "MountainCarContinuous-v0": (90, partial(control, "gym:MountainCarContinuous-v0", 120)),
    "LunarLander-v3": (200, partial(control, "gym:LunarLander-v3", 600)),
    "breakout": ("twice neat-python's", partial(control, breakout, 60)),
    "digits": (0.9, partial(digits, 30)),
}

if __name__ == "__main__":
    table = []
    with ProcessPoolExecutor() as pool:
        started = {name: pool.map(PROBLEMS[name][1], SEEDS) for name in sys.argv[1:] or PROBLEMS}
        for name, runs in started.items():
            columns = [", ".join(map(shown, column)) for column in zip(*runs, strict=True)]
            table.append([name, PROBLEMS[name][0], *columns])
            print(*table[-1], file=sys.stderr, flush=True)
    print(Sheet(["Problem", "Target", "Ours, by seed", "neat-python", "Seconds"], table).markdown())
