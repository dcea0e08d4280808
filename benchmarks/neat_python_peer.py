"""neat-python 2.0.0 on our tasks, used as its manual shows and with its XOR example's settings."""

import functools
import math
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import gymnasium
import neat
import numba


class Measured(NamedTuple):
    generations: int
    evaluations: int
    steps: int
    seconds: float


def configuration(inputs, population, activation, feed_forward, outputs=1):
    mutable = {"weight": (0.0, 1.0, 0.8), "bias": (0.0, 1.0, 0.7), "response": (1.0, 0.0, 0.0)}
    genome = {
        "num_inputs": inputs,
        "num_outputs": outputs,
        "num_hidden": 0,
        "feed_forward": feed_forward,
        "initial_connection": "full",
        "single_structural_mutation": False,
        "structural_mutation_surer": "default",
        "compatibility_disjoint_coefficient": 1.0,
        "compatibility_weight_coefficient": 0.5,
        "conn_add_prob": 0.5,
        "conn_delete_prob": 0.5,
        "node_add_prob": 0.2,
        "node_delete_prob": 0.2,
        "enabled_default": True,
        "enabled_mutate_rate": 0.01,
        "enabled_rate_to_true_add": 0.0,
        "enabled_rate_to_false_add": 0.0,
    }
    for name, only in ("activation", activation), ("aggregation", "sum"):
        genome |= {f"{name}_default": only, f"{name}_options": only, f"{name}_mutate_rate": 0.0}
    for name, (mean, deviation, rate) in mutable.items():
        genome |= {
            f"{name}_init_type": "gaussian",
            f"{name}_init_mean": mean,
            f"{name}_init_stdev": deviation,
            f"{name}_min_value": -30,
            f"{name}_max_value": 30,
            f"{name}_mutate_rate": rate,
            f"{name}_mutate_power": 0.5 if rate else 0.0,
            f"{name}_replace_rate": 0.1 if rate else 0.0,
        }
    sections = {
        "NEAT": {
            "pop_size": population,
            "fitness_criterion": "max",
            "fitness_threshold": 0,
            "no_fitness_termination": True,
            "reset_on_extinction": False,
        },
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
        "DefaultStagnation": {
            "species_fitness_func": "max",
            "max_stagnation": 20,
            "species_elitism": 2,
        },
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }
    text = "".join(
        f"[{title}]\n" + "".join(f"{key} = {value}\n" for key, value in values.items())
        for title, values in sections.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        path.write_text(text)
        kinds = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(neat.DefaultGenome, *kinds, str(path))


def run(task, population, generations, seed):
    inputs, activation, network_type, fitness = TASKS[task]
    config = configuration(
        inputs, population, activation, network_type is neat.nn.FeedForwardNetwork
    )
    evaluations = steps = 0

    def evaluate(genomes, config):
        nonlocal evaluations, steps
        for _, genome in genomes:
            genome.fitness, used = fitness(network_type.create(genome, config))
            evaluations, steps = evaluations + 1, steps + used

    started = time.perf_counter()
    neat.Population(config, seed=seed).run(evaluate, generations)
    return Measured(generations, evaluations, steps, time.perf_counter() - started)


def xor(network):
    cases = (0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)
    return 4 - sum((network.activate(case)[0] - (case[0] != case[1])) ** 2 for case in cases), 4


def recall(network):
    fitness = 0.0
    for number in range(8):
        bits = [1.0 if number >> place & 1 else -1.0 for place in range(3)]
        network.reset()
        for period in range(6):
            for step in range(10):
                (output,) = network.activate((bits[period] if period < 3 and step < 5 else 0.0,))
            if period >= 3:
                error = abs(output + bits[period - 3])
                fitness += 2.0 if error <= 0.5 else 2.0 - error
    return fitness, 8 * 60


def double_pole_no_velocity(network):
    state = (0.0, 0.0, 0.07, 0.0, 0.0, 0.0)
    for balanced in range(100_000):
        force = 10 * network.activate((state[0] / 4.8, state[2] / 0.52, state[4] / 0.52))[0]
        state = pushed(state, force)
        if abs(state[0]) > 2.4 or max(abs(state[2]), abs(state[4])) > 0.628329:
            return balanced, balanced + 1
    return 100_000, 100_000


@numba.njit("UniTuple(f8, 6)(UniTuple(f8, 6), UniTuple(f8, 6), f8)")
def _moved(state, rates, time):
    x, v, a, w, b, u = state
    dx, dv, da, dw, db, du = rates
    return x + time * dx, v + time * dv, a + time * da, w + time * dw, b + time * db, u + time * du


@numba.njit
def pushed(state, force):
    """Compiled, so that the peer's time is its own and not that of physics in Python."""
    for _ in range(2):
        a = _rates(state, force)
        b = _rates(_moved(state, a, 0.005), force)
        c = _rates(_moved(state, b, 0.005), force)
        d = _rates(_moved(state, c, 0.01), force)
        ends = _moved(_moved(state, a, 0.01 / 6), d, 0.01 / 6)
        state = _moved(_moved(ends, b, 0.01 / 3), c, 0.01 / 3)
    return state


@numba.njit
def _rates(state, force):
    _, velocity, angle1, spin1, angle2, spin2 = state
    sin1, cos1, sin2, cos2 = math.sin(angle1), math.cos(angle1), math.sin(angle2), math.cos(angle2)
    lean1, lean2 = 4e-5 * spin1 - 9.8 * sin1, 4e-3 * spin2 - 9.8 * sin2
    push = 0.05 * spin1 * spin1 * sin1 + 0.075 * cos1 * lean1
    push += 0.0005 * spin2 * spin2 * sin2 + 0.0075 * cos2 * lean2
    acceleration = (force + push) / (1.11 - 0.075 * cos1 * cos1 - 0.0075 * cos2 * cos2)
    rate1, rate2 = -1.5 * (acceleration * cos1 + lean1), -15 * (acceleration * cos2 + lean2)
    return velocity, acceleration, spin1, rate1, spin2, rate2


_environment = functools.cache(gymnasium.make)


def cart_pole(network):
    environment = _environment("CartPole-v1")
    (observation, _), steps, over = environment.reset(), 0, False
    while not over:
        action = int(network.activate(observation.tolist())[0] > 0.5)
        observation, _, terminated, truncated, _ = environment.step(action)
        steps, over = steps + 1, terminated or truncated
    return steps, steps


TASKS = {
    "cart-pole": (4, "sigmoid", neat.nn.FeedForwardNetwork, cart_pole),
    "xor": (2, "sigmoid", neat.nn.FeedForwardNetwork, xor),
    "recall": (1, "tanh", neat.nn.RecurrentNetwork, recall),
    "double-pole-no-velocity": (3, "tanh", neat.nn.RecurrentNetwork, double_pole_no_velocity),
}
