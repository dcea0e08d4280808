"""Orientations of area borders in grey images (Inden et al. 2012, section 3.4)."""

import numpy as np

from neatfields.tasks.vision import Classification, Stimuli

_IMAGES_PER_CLASS = 4


class AreaBorders(Classification, frozen=True, kw_only=True):
    """Find the direction of the border between two noisy greys"""

    name, classes = "area-borders", 4

    def draw(self) -> Stimuli:
        labels = np.arange(4).repeat(_IMAGES_PER_CLASS)
        raised = self.across_lines()[labels] > 0
        return Stimuli(self._generator().uniform(0, 0.7, raised.shape) + 0.3 * raised, labels)
