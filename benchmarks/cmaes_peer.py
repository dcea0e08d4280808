"""`cmaes` on the double pole without velocities, with the network and the physics compiled.

The network is fixed: three fully recurrent tanh neurons and no bias, which is what sets the record.
"""

import math
import time

import numba
import numpy as np
from cmaes import CMA
from neat_python_peer import pushed

NEURONS, STEPS = 3, 100_000
SIGMA = 0.25  # The quickest of 0.25, 0.5 and 1.
RESTART_AFTER = 3000


@numba.njit
def balanced(weights):
    rows = weights.reshape(NEURONS, NEURONS + 4)
    state, old, new = (0.0, 0.0, 0.07, 0.0, 0.0, 0.0), np.zeros(NEURONS), np.zeros(NEURONS)
    for step in range(STEPS):
        output = 0.0
        for neuron in range(NEURONS):
            total = rows[neuron, 0] * state[0] / 4.8
            total += (rows[neuron, 1] * state[2] + rows[neuron, 2] * state[4]) / 0.52
            for other in range(NEURONS):
                total += rows[neuron, 4 + other] * old[other]
            new[neuron] = math.tanh(total)
            output += rows[neuron, 3] * new[neuron]
        old, new = new, old
        state = pushed(state, 10 * math.tanh(output))
        if abs(state[0]) > 2.4 or max(abs(state[2]), abs(state[4])) > 0.628329:
            return step
    return STEPS


def seconds_to_solve(seed):
    balanced(origin := np.zeros(NEURONS * (NEURONS + 4)))
    started, seeds = time.perf_counter(), np.random.default_rng(seed)
    while True:
        search = CMA(origin, SIGMA, seed=int(seeds.integers(2**31)))
        while search.generation * search.population_size < RESTART_AFTER:
            samples = [search.ask() for _ in range(search.population_size)]
            scores = []
            for sample in samples:
                scores.append(-balanced(sample))
                if scores[-1] == -STEPS:
                    return time.perf_counter() - started
            search.tell(list(zip(samples, scores, strict=True)))
