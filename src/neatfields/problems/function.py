"""A fitness function: one network in, one number out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from neatfields.flock import Flock
from neatfields.problems.base import Played, Problem
from neatfields.shapes import Interface
from neatfields.validation import fitness_value


class FitnessFunction(Problem, frozen=True, kw_only=True):
    name = "function"
    goal = math.inf
    validation_rounds = (1, 5, 20)
    counts_episodes = True

    function: Any
    shapes: Any

    @property
    def interface(self) -> Interface:
        return Interface.of(*self.shapes)

    def play(self, flock: Flock, episodes: Sequence[int], first_index: int = 0) -> Played:
        scores, steps = np.empty((len(flock), len(episodes))), 0
        for index, network in enumerate(flock):
            before = network.steps_taken
            for episode in range(len(episodes)):
                network.reset()
                scores[index, episode] = fitness_value(self.function(network), first_index + index)
            steps += network.steps_taken - before
        return Played(scores, steps)
