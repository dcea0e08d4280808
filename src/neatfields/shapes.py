"""The shapes of a network's inputs and outputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError

Shape: TypeAlias = int | Sequence[int]
Shapes: TypeAlias = Shape | Mapping[str, Shape]

MOST_VALUES = 1_000_000
_FORMS = "a count, (height, width), (height, width, channels), or a dict of those"


@dataclass(frozen=True)
class Ports:
    """A network's inputs or its outputs: one array or several named ones, laid end to end."""

    shapes: tuple[tuple[int, ...], ...]
    names: tuple[str, ...] | None = None

    @classmethod
    def of(cls, shapes: Shapes, role: str = "inputs") -> "Ports":
        if not isinstance(shapes, Mapping):
            ports = cls((_checked_shape(shapes, role),))
        elif shapes and all(isinstance(name, str) for name in shapes):
            ports = cls(tuple(_checked_shape(one, role) for one in shapes.values()), tuple(shapes))
        else:
            raise InputError(f"{role} cannot be {shapes!r}: a dict needs one or more string keys")
        if ports.size > MOST_VALUES:
            raise InputError(f"{role} hold {ports.size:,} values: the limit is {MOST_VALUES:,}")
        return ports

    @cached_property
    def size(self) -> int:
        return sum(math.prod(shape) for shape in self.shapes)

    @property
    def grids(self) -> list[tuple[int, ...]]:
        """Each array as (height, width, channels). A count is one cell with that many channels."""
        return [(1, 1, *shape) if len(shape) == 1 else (*shape, 1)[:3] for shape in self.shapes]

    @property
    def described(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        """The form that `of` reads."""
        if self.names is None:
            return self.shapes[0]
        return dict(zip(self.names, self.shapes, strict=True))

    def flatten(self, values: Any, batched: bool = False) -> NDArray[np.float32]:
        """Check values against the shapes. Returns (size,), or (rows, size) if batched."""
        if self.names is None:
            return _flattened(values, self.shapes[0], "the input", batched)
        if not isinstance(values, Mapping) or set(values) != set(self.names):
            given = list(values) if isinstance(values, Mapping) else type(values).__name__
            raise InputError(f"expected a dict with the keys {list(self.names)}, got {given}")
        parts = [
            _flattened(values[name], shape, f"the input {name!r}", batched)
            for name, shape in zip(self.names, self.shapes, strict=True)
        ]
        if len({part.shape[:-1] for part in parts}) > 1:
            raise InputError(f"expected equally many rows, got {[len(part) for part in parts]}")
        return np.concatenate(parts, axis=-1)

    def unflatten(self, flat: NDArray[np.float32]) -> Any:
        """Give the last axis of `flat` its shapes back."""
        if self.names is None:
            return flat.reshape(flat.shape[:-1] + self.shapes[0])
        ends = np.cumsum([math.prod(shape) for shape in self.shapes])
        parts = np.split(flat, ends[:-1], axis=-1)
        return {
            name: part.reshape(flat.shape[:-1] + shape)
            for name, part, shape in zip(self.names, parts, self.shapes, strict=True)
        }


@dataclass(frozen=True)
class Interface:
    """All that an encoding may know of a task."""

    inputs: Ports
    outputs: Ports
    bias: float = 1.0
    hidden_neurons: int = 0  # What the task suggests to encodings that cannot grow neurons.

    @classmethod
    def of(
        cls, inputs: Shapes, outputs: Shapes, bias: float = 1.0, hidden_neurons: int = 0
    ) -> "Interface":
        return cls(Ports.of(inputs, "inputs"), Ports.of(outputs, "outputs"), bias, hidden_neurons)


def _checked_shape(shape: Any, role: str) -> tuple[int, ...]:
    sides = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    whole = all(isinstance(side, int | np.integer) and not isinstance(side, bool) for side in sides)
    if not (whole and 1 <= len(sides) <= 3 and min(sides) >= 1):
        raise InputError(f"{role} cannot be {shape!r}: give {_FORMS}, with every number above 0")
    return tuple(int(side) for side in sides)


def _flattened(
    values: Any, shape: tuple[int, ...], label: str, batched: bool
) -> NDArray[np.float32]:
    expected = f"(rows, {', '.join(map(str, shape))})" if batched else str(shape)
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32, order="C", ndmin=1)
    except (TypeError, ValueError) as error:
        raise InputError(f"expected {label} as numbers of shape {expected}: {error}") from None
    if array.shape[batched:] != shape:
        raise InputError(f"expected {label} to have shape {expected}, got {array.shape}")
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise InputError(f"{label} holds {array[place]} at {place}: give finite numbers")
    return array.reshape(*array.shape[:batched], math.prod(shape))
