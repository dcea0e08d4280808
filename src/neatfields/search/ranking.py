"""Sort a generation by fitness."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel


class Ranking(NamedTuple):
    order: NDArray[np.int64]  # The best first. Equals stand in the population's order.
    betters: NDArray[np.int64]  # For each member, how many are strictly better.

    @classmethod
    def with_room(cls, population: int) -> "Ranking":
        return cls(np.zeros(population, np.int64), np.zeros(population, np.int64))

    def sort(self, fitness: NDArray[np.float64]) -> "Ranking":
        # The unstable sort is several times quicker, but orders equals differently on each machine.
        _settle_ties(fitness, fitness.argsort(), *self)
        return self


@kernel
def _settle_ties(
    fitness: NDArray[np.float64],
    rising: NDArray[np.int64],
    order: NDArray[np.int64],
    betters: NDArray[np.int64],
) -> None:
    last, first_equal = len(fitness) - 1, 0
    for position in range(len(fitness)):
        if fitness[rising[last - position]] < fitness[rising[last - first_equal]]:
            first_equal = position
        betters[rising[last - position]] = first_equal
    placed = rising  # No longer needed, so it counts the members placed in each group of equals.
    for position in range(len(fitness)):
        placed[position] = 0
    for member in range(len(fitness)):
        order[betters[member] + placed[betters[member]]] = member
        placed[betters[member]] += 1
