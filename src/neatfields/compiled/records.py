"""Hand many named numbers to a kernel as one argument."""

import functools
from typing import Any, TypeAlias, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

# An array of one record. Python hands it to a kernel ten times faster than the record itself.
Box: TypeAlias = NDArray[Any]


def boxed(structure: msgspec.Struct, **derived: Any) -> Box:
    """The structure's plain numbers and flags, with `derived` numbers and arrays beside them."""
    plain = {name: kind(getattr(structure, name)) for name, kind in _numbers(type(structure))}
    values = {name: np.asarray(value) for name, value in (plain | derived).items()}
    layout = tuple((name, value.dtype, value.shape) for name, value in values.items())
    return np.array([tuple(values.values())], _dtype(layout))


@functools.cache
def _dtype(layout: tuple[Any, ...]) -> np.dtype[Any]:
    """Numba recognises a dtype that it has seen at once, and an equal one only field by field."""
    return np.dtype(list(layout), align=True)


@functools.cache
def _numbers(structure: type[msgspec.Struct]) -> list[tuple[str, Any]]:
    hints = get_type_hints(structure)
    return [(name, kind) for name, kind in hints.items() if kind in (bool, int, float)]
