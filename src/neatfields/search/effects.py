"""How often each operator makes a child better or worse than its parent (Inden 2008, Table 1)."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Effects(NamedTuple):
    """How many children an operator made, and the shares of them by their change in fitness."""

    children: int
    positive: float
    neutral: float
    negative: float


class EffectTally:
    def __init__(self, operators: type[IntEnum], least_parent_fitness: float) -> None:
        self._operators = operators
        self._least = least_parent_fitness
        self.counts = np.zeros((len(operators), 3), np.int64)

    def add(
        self, used: NDArray[np.int64], parents: NDArray[np.float64], children: NDArray[np.float64]
    ) -> None:
        cells = 3 * used + (children <= parents) + (children < parents)
        counted = np.bincount(cells[parents >= self._least], minlength=self.counts.size)
        self.counts = self.counts + counted.reshape(self.counts.shape)

    def shares(self) -> dict[str, Effects]:
        return {
            operator.name.lower(): Effects(int(counts.sum()), *(counts / counts.sum()).tolist())
            for operator, counts in zip(self._operators, self.counts, strict=True)
            if counts.any() and operator.name != "NONE"
        }
