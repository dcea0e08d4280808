"""The shapes of a network's inputs and outputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.errors import InputError

Shape: TypeAlias = int | Sequence[int]
Shapes: TypeAlias = Shape | Mapping[str, Shape]

MOST_VALUES = 1_000_000
ANY_ROWS = -1
LARGEST_UNSCALED = 10.0  # Larger inputs would saturate a neuron at almost any weight.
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
    def channels(self) -> list[NDArray[np.int64]]:
        """For each channel of each array, the flat places of its cells."""
        channels, first = [], 0
        for grid in self.grids:
            channels += list((first + np.arange(math.prod(grid))).reshape(-1, grid[2]).T)
            first += math.prod(grid)
        return channels

    @property
    def described(self) -> tuple[int, ...] | dict[str, tuple[int, ...]]:
        """The form that `of` reads."""
        if self.names is None:
            return self.shapes[0]
        return dict(zip(self.names, self.shapes, strict=True))

    def flatten(
        self, values: Any, rows: int | None = None, used: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        """A checked copy of the values, as (size,) or as (rows, size).

        `rows` may be `ANY_ROWS`. Rows that are not `used` need not be finite.
        """
        if self.names is None:
            return _flattened(values, self.shapes[0], "the input", rows, used)
        if not isinstance(values, Mapping) or set(values) != set(self.names):
            given = list(values) if isinstance(values, Mapping) else type(values).__name__
            raise InputError(f"expected a dict with the keys {list(self.names)}, got {given}")
        parts = [
            _flattened(values[name], shape, f"the input {name!r}", rows, used)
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


class Scaling(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For each flat port: a value outside the network is `offset + scale *` the value inside."""

    offsets: tuple[Annotated[float, Meta(ge=-3e38, le=3e38)], ...]
    scales: tuple[Annotated[float, Meta(ge=1e-37, le=3e38)], ...]

    @classmethod
    def of(cls, offsets: NDArray[Any], scales: NDArray[Any]) -> "Scaling | None":
        if not offsets.any() and (scales == 1).all():
            return None
        return cls(*(tuple(np.float32(side).tolist()) for side in (offsets, scales)))  # type: ignore[arg-type]

    @classmethod
    def carried(cls, scaling: "Scaling | None", old: Ports, new: Ports) -> "Scaling | None":
        """For fields of another size, where each channel takes that of its first cell."""
        if scaling is None or old.size == new.size:
            return scaling
        offsets, scales = np.zeros(new.size), np.ones(new.size)
        for cells, (first, *_) in zip(new.channels, old.channels, strict=False):
            offsets[cells], scales[cells] = scaling.offsets[first], scaling.scales[first]
        return cls.of(offsets, scales)


@dataclass(frozen=True)
class Interface:
    """All that an encoding may know of a task."""

    inputs: Ports
    outputs: Ports
    bias: float = 1.0
    hidden_neurons: int = 0  # What the task suggests to encodings that cannot grow neurons.
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None

    def scaled(self, inputs: Scaling | None, outputs: Scaling | None) -> "Interface":
        for scaling, ports in (inputs, self.inputs), (outputs, self.outputs):
            if scaling and not len(scaling.offsets) == len(scaling.scales) == ports.size:
                raise InputError(f"a scaling does not have {ports.size} offsets and scales")
        return replace(self, input_scaling=inputs, output_scaling=outputs)

    def resized(self, inputs: Shapes, outputs: Shapes) -> "Interface":
        new = replace(self, inputs=Ports.of(inputs, "inputs"), outputs=Ports.of(outputs, "outputs"))
        for own, given in (self.inputs, new.inputs), (self.outputs, new.outputs):
            channels = [[grid[2] for grid in ports.grids] for ports in (own, given)]
            if own.names != given.names or channels[0] != channels[1]:
                raise InputError(
                    f"{own.described} cannot become {given.described}: only heights and widths "
                    "may differ"
                )
        return new.scaled(
            Scaling.carried(self.input_scaling, self.inputs, new.inputs),
            Scaling.carried(self.output_scaling, self.outputs, new.outputs),
        )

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
    values: Any,
    shape: tuple[int, ...],
    label: str,
    rows: int | None,
    used: NDArray[np.bool_] | None,
) -> NDArray[np.float32]:
    batched = rows is not None
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32, order="C", ndmin=1)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"expected {label} as numbers of shape {_shown(shape, rows)}: {error}"
        ) from None
    if array.shape[batched:] != shape or rows not in (None, ANY_ROWS, len(array)):
        raise InputError(f"expected {label} to have shape {_shown(shape, rows)}, got {array.shape}")
    if not np.isfinite(array).all():
        for place in map(tuple, np.argwhere(~np.isfinite(array)).tolist()):
            if used is None or used[place[0]]:
                raise InputError(f"{label} holds {array[place]} at {place}: give finite numbers")
    return array.reshape(*array.shape[:batched], math.prod(shape))


def _shown(shape: tuple[int, ...], rows: int | None) -> str:
    return str(shape if rows is None else ("rows" if rows == ANY_ROWS else rows, *shape)).replace(
        "'", ""
    )
