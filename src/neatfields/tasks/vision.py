"""What the vision tasks share (Inden et al. 2012, section 3). Black is 1 and white is 0."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.network.trials import Phase, Trials
from neatfields.settings import about
from neatfields.shapes import Interface
from neatfields.tasks.base import TrialTask

_FULL_MARKS = 200.0


class Stimuli(NamedTuple):
    images: NDArray[Any]  # (episodes, size, size)
    labels: NDArray[np.int64]  # (episodes,)


class Classification(TrialTask, frozen=True, kw_only=True):
    """Name each image's class: by the highest output, or with two classes by one output's sign."""

    classes: ClassVar[int]

    size: Annotated[int, Meta(ge=3, le=256), about("The side of the image.")] = 11

    def draw(self) -> Stimuli:
        raise NotImplementedError

    @cached_property
    def stimuli(self) -> Stimuli:
        images, labels = self.draw()
        return Stimuli(np.asarray(images, np.float32), labels)

    @property
    def interface(self) -> Interface:
        return Interface.of((self.size, self.size), 1 if self.classes == 2 else self.classes)

    @property
    def goal(self) -> float:
        return _FULL_MARKS * len(self.stimuli.labels)

    def make_trials(self) -> Trials:
        return trials_of(self.stimuli.images)

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        outputs, labels = responses[:, 0].astype(np.float64), self.stimuli.labels
        if self.classes == 2:
            shortfall = abs(outputs[:, 0] - (1 - 2 * labels))
            right = shortfall < 0.5
        else:
            shortfall = outputs.max(axis=1) - outputs[:, labels, np.arange(len(labels))]
            right = strongest_outputs(responses) == labels
        marks = np.where(right, _FULL_MARKS, 100 - 50 * shortfall)
        # In one order of summation, whatever the layout and however many networks there are.
        return np.cumsum(marks, axis=1)[:, -1]

    def across_lines(self) -> NDArray[np.int64]:
        """Each pixel's side of, and distance from, four lines through the centre.

        They are horizontal, vertical, falling and rising. Returns (4, size, size).
        """
        y, x = np.indices((self.size, self.size)) - self.size // 2
        return np.stack([y, x, y - x, y + x])


def trials_of(images: NDArray[np.float32]) -> Trials:
    return Trials([Phase(images.reshape(len(images), -1))])


def strongest_outputs(responses: NDArray[np.float32]) -> NDArray[np.int32]:
    """The first highest output of each network in each episode, as (networks, episodes)."""
    answers = np.zeros((len(responses), responses.shape[-1]), np.int32)
    # Only a contiguous array lets the kernel take many episodes at once.
    _find_strongest(np.ascontiguousarray(responses), responses[:, 0, 0].copy(), answers)
    return answers


@kernel
def _find_strongest(
    responses: NDArray[np.float32], highest: NDArray[np.float32], answers: NDArray[np.int32]
) -> None:
    for index in range(len(responses)):
        for output in range(1, responses.shape[2]):
            for episode in range(responses.shape[3]):
                value, record = responses[index, 0, output, episode], highest[index, episode]
                answers[index, episode] = output if value > record else answers[index, episode]
                highest[index, episode] = value if value > record else record
