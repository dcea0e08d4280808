"""Sequence recall (Inden 2008; Inden et al. 2012, section 5): a test of evolved memory."""

from functools import cached_property
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.errors import InputError
from neatfields.network.trials import Phase, Trials
from neatfields.settings import about
from neatfields.shapes import Interface
from neatfields.tasks.base import TrialTask

_TOLERANCE = 0.5


class Recall(TrialTask, frozen=True, kw_only=True):
    """Hear a sequence of bits, then give back its complement"""

    name = "recall"
    interface = Interface.of(inputs=1, outputs=1, hidden_neurons=4)

    bits: Annotated[int, Meta(ge=1, le=60), about("The length of a sequence.")] = 3
    strict: Annotated[bool, about("Give no full marks for merely being within 0.5.")] = False
    period: Annotated[int, Meta(ge=2, le=1000), about("Time steps for each bit.")] = 10
    offset: Annotated[
        Annotated[int, Meta(ge=0, le=100)] | None,
        about("Periods between hearing a bit and giving it back. `bits` if unset."),
    ] = None
    episodes: Annotated[
        Annotated[int, Meta(ge=1, le=4096)] | None,
        about("Distinct sequences. If unset, all up to 3 bits and 8 above."),
    ] = None

    def __post_init__(self) -> None:
        if self.episodes and self.episodes > 2**self.bits:
            raise InputError(
                f"recall has only {2**self.bits} distinct sequences of {self.bits} bits: "
                f"lower 'episodes' from {self.episodes}"
            )

    @cached_property
    def sequences(self) -> NDArray[np.float64]:
        """(episodes, bits), each -1 or 1."""
        count = self.episodes or min(2**self.bits, 8)
        numbers = np.arange(count)
        if count < 2**self.bits:
            numbers = self._generator().choice(2**self.bits, count, replace=False)
        return 2.0 * (numbers[:, None] >> np.arange(self.bits) & 1) - 1.0

    @property
    def goal(self) -> float:
        return 2.0 * self.sequences.size - 0.01

    def make_trials(self) -> Trials:
        offset = self.bits if self.offset is None else self.offset
        silence = np.zeros((len(self.sequences), 1))
        phases = []
        for period in range(self.bits + offset):
            heard = self.period // 2 if period < self.bits else 0
            if heard:
                phases.append(Phase(self.sequences[:, [period]], heard, read=False))
            phases.append(Phase(silence, self.period - heard, read=period >= offset))
        return Trials(phases)

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        fitness = np.empty(len(responses))
        _judge(responses, self.sequences, 0.0 if self.strict else _TOLERANCE, fitness)
        return fitness


@kernel
def _judge(
    responses: NDArray[np.float32],
    sequences: NDArray[np.float64],
    tolerance: float,
    fitness: NDArray[np.float64],
) -> None:
    for index in range(len(fitness)):
        total = 0.0
        for bit in range(sequences.shape[1]):
            for episode in range(len(sequences)):
                error = abs(responses[index, bit, 0, episode] + sequences[episode, bit])
                total += 2.0 - error * (error > tolerance)
        fitness[index] = total
