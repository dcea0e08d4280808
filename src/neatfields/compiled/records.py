"""Hand many named numbers to a kernel as one argument."""

import functools
from typing import Any, get_type_hints

import msgspec
import numpy as np

from neatfields.compiled.jit import Record


def record_of(structure: msgspec.Struct, **derived: Any) -> Record:
    """The structure's plain numbers and flags, with `derived` numbers and arrays beside them."""
    plain = {name: kind(getattr(structure, name)) for name, kind in _numbers(type(structure))}
    values = {name: np.asarray(value) for name, value in (plain | derived).items()}
    layout = [(name, value.dtype, value.shape) for name, value in values.items()]
    return np.array(tuple(values.values()), np.dtype(layout, align=True))[()]


@functools.cache
def _numbers(structure: type[msgspec.Struct]) -> list[tuple[str, Any]]:
    hints = get_type_hints(structure)
    return [(name, kind) for name, kind in hints.items() if kind in (bool, int, float)]
