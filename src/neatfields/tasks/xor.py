"""Exclusive or: the smallest problem that needs a hidden neuron."""

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.network.trials import Phase, Trials
from neatfields.shapes import Interface
from neatfields.tasks.base import TrialTask

_INPUTS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
_TARGETS = (0.0, 1.0, 1.0, 0.0)


class Xor(TrialTask, frozen=True, kw_only=True):
    """Exclusive or of two bits

    Fitness is 4 less the squared errors. An output below 0 counts as 0.
    """

    name = "xor"
    interface = Interface.of(inputs=2, outputs=1, hidden_neurons=2)
    goal = 3.9

    def make_trials(self) -> Trials:
        return Trials([Phase(_INPUTS)])

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        fitness = np.empty(len(responses))
        _judge(responses, fitness)
        return fitness


@kernel
def _judge(responses: NDArray[np.float32], fitness: NDArray[np.float64]) -> None:
    for index in range(len(fitness)):
        total = 4.0
        for episode in range(4):
            error = max(responses[index, 0, 0, episode], 0.0) - _TARGETS[episode]
            total -= error * error
        fitness[index] = total
