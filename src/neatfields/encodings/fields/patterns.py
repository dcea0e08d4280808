"""The 7x7 weight patterns of feature detectors (section 2.4).

The designed ones are reconstructions from the text, as Fig. 9 was not available. Genes name a
pattern by its place in `PATTERNS`, so stored genomes depend on this table.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from neatfields.settings import Settings

PATTERN_SIDE = 7
MOST_PATTERNS = 16


def _designed() -> NDArray[np.float64]:
    y, x = np.indices((PATTERN_SIDE, PATTERN_SIDE)) - PATTERN_SIDE // 2
    across = np.stack([y, x, y - x, y + x])  # Horizontal, vertical, falling and rising.
    patterns = np.zeros((MOST_PATTERNS, PATTERN_SIDE, PATTERN_SIDE))
    patterns[0:4] = np.where(across == 0, 1, -1)  # 1 to 4: lines
    patterns[4:8] = np.where(across >= 0, 1, -1)  # 5 to 8: edges
    patterns[12] = np.where((y == 0) & (x == 0), 1, -1)  # 13: a spot
    patterns[13] = np.exp(-(y * y + x * x) / 4.5)  # 14: a Gaussian
    return patterns


def _random() -> NDArray[np.float64]:
    data = hashlib.shake_128(b"neatfields patterns").digest(2 * MOST_PATTERNS * PATTERN_SIDE**2)
    return np.asarray(np.frombuffer(data, "<i2") / 2**15).reshape(-1, PATTERN_SIDE, PATTERN_SIDE)


# Pattern 0 leaves a weight as it is. 1 to 16 are designed, and 17 to 32 are random.
PATTERNS = np.concatenate([np.ones((1, PATTERN_SIDE, PATTERN_SIDE)), _designed(), _random()])


def pattern_codes(settings: Settings) -> list[int]:
    if settings.detectors == "designed":
        return list(settings.patterns or range(1, 5))
    if settings.detectors == "random":
        return [MOST_PATTERNS + number for number in settings.patterns or range(1, 11)]
    return []
