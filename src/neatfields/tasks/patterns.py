"""Orientations of shapes and textures (Inden et al. 2012, section 3.3).

The images are reconstructions from the text, as Fig. 11 was not available.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from neatfields.errors import InputError
from neatfields.settings import about
from neatfields.tasks.vision import Classification, Stimuli

_PERIOD = 3
_BAR = 5
_MOST_PIXELS = 50_000_000


class FourPatterns(Classification, frozen=True, kw_only=True):
    """Tell apart four lines through the centre"""

    name, classes = "four-patterns", 4

    def draw(self) -> Stimuli:
        return Stimuli(self.across_lines() == 0, np.arange(4))


class FourTextures(Classification, frozen=True, kw_only=True):
    """Tell apart stripes in four directions"""

    name, classes = "four-textures", 4

    def draw(self) -> Stimuli:
        return Stimuli(self.across_lines() % _PERIOD == 0, np.arange(4))


class SixTextures(Classification, frozen=True, kw_only=True):
    """Tell falling from rising stripes, at any phase"""

    name, classes = "six-textures", 2

    def draw(self) -> Stimuli:
        diagonals = self.across_lines()[2:]
        labels, phases = np.indices((2, _PERIOD)).reshape(2, -1)
        return Stimuli(diagonals[labels] % _PERIOD == phases[:, None, None], labels)


class TwoOrientations(Classification, frozen=True, kw_only=True):
    """Tell a falling from a rising bar, wherever it is"""

    name, classes = "two-orientations", 2

    size: Annotated[int, Meta(ge=1, le=256), about("The side of the image.")] = 7

    def __post_init__(self) -> None:
        if self.size < _BAR:
            raise InputError(f"the bar is {_BAR} pixels long: raise 'size' from {self.size}")
        if 2 * ((self.size - _BAR + 1) * self.size) ** 2 > _MOST_PIXELS:
            raise InputError(
                f"a bar at every place takes over {_MOST_PIXELS:,} pixels: lower 'size'"
            )

    def draw(self) -> Stimuli:
        room = self.size - _BAR + 1
        places = np.indices((2, room, room)).reshape(3, -1)
        images = np.zeros((places.shape[1], self.size, self.size), np.float32)
        for image, (label, y, x) in zip(images, places.T, strict=True):
            image[y : y + _BAR, x : x + _BAR] = np.eye(_BAR)[:: 1 - 2 * label]
        return Stimuli(images, places[0])
