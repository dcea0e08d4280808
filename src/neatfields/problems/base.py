"""What a search needs of a problem that runs in Python."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.flock import Flock
from neatfields.tasks.base import Model, Task


class Played(NamedTuple):
    scores: NDArray[np.float64]  # (networks, episodes)
    steps: int


class Problem(Task, frozen=True, kw_only=True):
    """A task whose scores may be noisy, so that champions are judged again on other episodes."""

    # How many validation episodes a champion has played after each round that it survives.
    validation_rounds: ClassVar[tuple[int, ...]]
    # Whether each episode is a call of the fitness, and so an evaluation.
    counts_episodes: ClassVar[bool] = False

    @property
    def episodes_per_generation(self) -> int:
        return 1

    @property
    def is_shared_out(self) -> bool:
        """Whether worker processes may each play some of a generation."""
        return True

    @property
    def welcomes_workers(self) -> bool:
        """Whether that is safe without being asked for: users' own code may have side effects."""
        return False

    def play(self, flock: Flock, episodes: Sequence[int], first_index: int = 0) -> Played:
        """Play numbered episodes. `first_index` is the flock's place in its generation."""
        raise NotImplementedError

    def training_episodes(self, generation: int) -> range:
        """New in every generation, and never the validation episodes, which count up from 0."""
        first = self.validation_rounds[-1] + generation * self.episodes_per_generation
        return range(first, first + self.episodes_per_generation)

    def score(self, network: Model) -> float:
        """The mean over all validation episodes."""
        flock = Flock(self.accepted(network), network.interface)
        return mean_of(self.play(flock, range(self.validation_rounds[-1])).scores[0])


def mean_of(scores: NDArray[np.float64]) -> float:
    """Equal scores give exactly that score, which rounding would not promise."""
    return float(scores[0] + (scores - scores[0]).mean())
