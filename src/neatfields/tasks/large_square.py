"""Finding the large square (Inden et al. 2012, section 3.2; after Gauci and Stanley 2007)."""

from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.network.trials import Trials
from neatfields.settings import about
from neatfields.shapes import Interface
from neatfields.tasks.base import Model, TrialTask
from neatfields.tasks.vision import strongest_outputs, trials_of

_SMALL_SQUARES = 25
_SHIFTS = np.array([[5, 0], [0, 5], [5, 5]])


class Scenes(NamedTuple):
    images: NDArray[np.float32]  # (episodes, size, size)
    centres: NDArray[np.int64]  # (episodes, 2): of the large squares


class LargeSquare(TrialTask, frozen=True, kw_only=True):
    """Point at the centre of the larger of two squares"""

    name = "large-square"

    size: Annotated[int, Meta(ge=9, le=256), about("The side of the image and of the output.")] = 11

    @property
    def interface(self) -> Interface:
        return Interface.of((self.size, self.size), (self.size, self.size))

    @property
    def goal(self) -> float:
        return 2.0 * (self.size - 1) ** 2 * _SMALL_SQUARES * len(_SHIFTS)

    @cached_property
    def scenes(self) -> Scenes:
        return self._draw_scenes(self._generator())

    def make_trials(self) -> Trials:
        return trials_of(self.scenes.images)

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.asarray(self.goal - self._squared_misses(responses, self.scenes).sum(axis=1))

    def measures(self, network: Model) -> dict[str, float]:
        networks, new = self.accepted(network), self._draw_scenes(self._generator(use=1))
        misses = self._squared_misses(self.trials.responses(networks), self.scenes)
        new_misses = self._squared_misses(trials_of(new.images).responses(networks), new)
        return {
            # With the whole field 2 by 2, as Gauci and Stanley have it.
            "mean_distance": float(np.sqrt(misses).mean()) * 2 / (self.size - 1),
            "new_images_exact": int((new_misses == 0).sum()),
            "new_images_fitness": self.goal - float(new_misses.sum()),
        }

    def _draw_scenes(self, generator: np.random.Generator) -> Scenes:
        small = generator.integers(self.size, size=(_SMALL_SQUARES, 2)).repeat(len(_SHIFTS), axis=0)
        shifted = (small + np.tile(_SHIFTS, (_SMALL_SQUARES, 1))) % self.size
        centres = shifted.clip(1, self.size - 2)
        images = np.zeros((len(small), self.size, self.size), np.float32)
        for image, dot, (y, x) in zip(images, small, centres, strict=True):
            image[tuple(dot)] = image[y - 1 : y + 2, x - 1 : x + 2] = 1
        return Scenes(images, centres)

    def _squared_misses(
        self, responses: NDArray[np.float32], scenes: Scenes
    ) -> NDArray[np.float64]:
        y, x = np.divmod(strongest_outputs(responses), self.size)
        misses = (y - scenes.centres[:, 0]) ** 2 + (x - scenes.centres[:, 1]) ** 2
        return np.asarray(misses, np.float64)
