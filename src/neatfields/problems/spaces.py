"""Gymnasium's spaces as fields: observations to inputs, and outputs to actions."""

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from neatfields.errors import InputError
from neatfields.shapes import LARGEST_UNSCALED, Interface, Scaling

# Bounds this wide stand for none.
_UNBOUNDED = 1e6
_WIDE_REACH = 5.0


class _Leaf(NamedTuple):
    path: tuple[Any, ...]
    space: Any

    @property
    def choices(self) -> list[tuple[int, int]]:
        """(start, count) of each entry that is one of several choices. Empty for plain numbers."""
        if isinstance(self.space, spaces.Discrete):
            return [(int(self.space.start), int(self.space.n))]
        if isinstance(self.space, spaces.MultiDiscrete):
            return list(
                zip(
                    self.space.start.ravel().tolist(), self.space.nvec.ravel().tolist(), strict=True
                )
            )
        return []

    def pick(self, value: Any) -> Any:
        return functools.reduce(operator.getitem, self.path, value)


class Codec:
    def __init__(self, observations: Any, actions: Any, downscale: int) -> None:
        self._action_space, self._downscale = actions, downscale
        self._seen = list(_leaves(observations, "observation"))
        self._done = list(_leaves(actions, "action"))
        self._seen_choices = [leaf.choices for leaf in self._seen]
        self._done_choices = [leaf.choices for leaf in self._done]
        inputs = [self._input_bounds(leaf) for leaf in self._seen]
        outputs = [_output_bounds(leaf) for leaf in self._done]
        self._output_ends = np.cumsum([low.size for low, _ in outputs]).tolist()
        plain = Interface.of(_shapes(self._seen, inputs), _shapes(self._done, outputs))
        self.interface = plain.scaled(
            _input_scaling(*_joined(inputs)), _output_scaling(*_joined(outputs))
        )

    def inputs(self, batch: Any) -> NDArray[np.float32]:
        """(rows, inputs), from a vector environment's observations."""
        return self._inputs([leaf.pick(batch) for leaf in self._seen])

    def inputs_of_each(self, observations: Sequence[Any]) -> NDArray[np.float32]:
        return self._inputs(
            [
                [leaf.pick(one) for one in observations] if leaf.path else observations
                for leaf in self._seen
            ]
        )

    def actions(self, outputs: NDArray[np.float32]) -> Any:
        """A vector environment's actions, from (rows, outputs)."""
        return _nested(self._action_space, iter(self._action_columns(outputs)))

    def actions_for_each(self, outputs: NDArray[np.float32]) -> Sequence[Any]:
        columns = self._action_columns(outputs)
        if self._done[0].path:
            leaves = map(_rows, (leaf.space for leaf in self._done), columns)
            return [_nested(self._action_space, iter(row)) for row in zip(*leaves, strict=True)]
        return _rows(self._action_space, columns[0])

    def _inputs(self, columns: list[Any]) -> NDArray[np.float32]:
        parts = []
        for leaf, choices, column in zip(self._seen, self._seen_choices, columns, strict=True):
            values = np.array(column, np.int64 if choices else np.float32, order="C")
            if values.shape[1:] != leaf.space.shape:
                raise InputError(
                    f"expected an observation of shape {leaf.space.shape}, got {values.shape[1:]}"
                )
            if choices:
                entries = zip(values.reshape(len(values), -1).T, choices, strict=True)
                parts += [
                    (one[:, None] == start + np.arange(count)).astype(np.float32)
                    for one, (start, count) in entries
                ]
            else:
                parts.append(self._as_field(values).reshape(len(values), -1))
        inputs = np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.hstack(parts)
        if not np.isfinite(inputs).all():
            raise InputError("the environment gave an observation that is not finite")
        return inputs

    def _as_field(self, values: NDArray[Any]) -> NDArray[Any]:
        """Rows of images, with channels last and blocks of pixels averaged. Others stay flat."""
        if values.ndim not in (3, 4):
            return values.reshape(len(values), -1)
        if values.ndim == 4 and values.shape[1] <= 4 < min(values.shape[2:]):  # Stacked frames.
            values = values.transpose(0, 2, 3, 1)
        for axis in (1, 2) if self._downscale > 1 else ():
            starts = np.arange(0, values.shape[axis], self._downscale)
            sizes = np.diff(starts, append=values.shape[axis]).astype(values.dtype)
            values = np.add.reduceat(values, starts, axis) / sizes.reshape(
                -1, *[1] * (values.ndim - axis - 1)
            )
        return values

    def _input_bounds(self, leaf: _Leaf) -> tuple[NDArray[Any], NDArray[Any]]:
        if leaf.choices:
            return _unit_bounds((sum(count for _, count in leaf.choices),))
        low, high = (self._as_field(bound[None])[0] for bound in _bounds(leaf.space))
        return low, high

    def _action_columns(self, outputs: NDArray[np.float32]) -> list[NDArray[Any]]:
        columns, first = [], 0
        for (_, space), choices, end in zip(
            self._done, self._done_choices, self._output_ends, strict=True
        ):
            if choices:
                picks = []
                for start, count in choices:
                    picks.append(_highest(outputs[:, first : first + count]) + start)
                    first += count
                values = picks[0] if len(picks) == 1 else np.column_stack(picks)
            elif isinstance(space, spaces.MultiBinary):
                values = outputs[:, first:end] > 0
            else:
                values = outputs[:, first:end].clip(space.low.ravel(), space.high.ravel())
                values = values if space.dtype.kind == "f" else values.round()
            columns.append(
                values.astype(space.dtype, copy=False).reshape(len(outputs), *space.shape)
            )
            first = end
        return columns


def _leaves(space: Any, role: str, path: tuple[Any, ...] = ()) -> Iterator[_Leaf]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, part in parts:
            yield from _leaves(part, role, (*path, key))
    elif isinstance(
        space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
    ):
        yield _Leaf(path, space)
    else:
        raise InputError(
            f"the {role} space {type(space).__name__} is not supported: wrap the environment to "
            "use Box, Discrete, MultiDiscrete, MultiBinary, Tuple or Dict"
        )


def _highest(outputs: NDArray[np.float32]) -> NDArray[Any]:
    # On many short rows, argmax takes as long as all their networks.
    return outputs[:, 1] > outputs[:, 0] if outputs.shape[1] == 2 else outputs.argmax(axis=1)


def _rows(space: Any, column: NDArray[Any]) -> Sequence[Any]:
    if isinstance(space, spaces.Discrete):
        return column.tolist()  # type: ignore[no-any-return]
    return list(column) if space.shape else [np.asarray(number) for number in column]


def _nested(space: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _nested(part, leaves) for key, part in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_nested(part, leaves) for part in space.spaces)
    return next(leaves)


def _unit_bounds(shape: tuple[int, ...], low: float = 0.0) -> tuple[NDArray[Any], NDArray[Any]]:
    return np.full(shape, low), np.ones(shape)


def _bounds(space: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if isinstance(space, spaces.MultiBinary):
        return _unit_bounds(space.shape)
    low, high = (
        np.asarray(bound, float).clip(-_UNBOUNDED, _UNBOUNDED) for bound in (space.low, space.high)
    )
    return low, high


def _output_bounds(leaf: _Leaf) -> tuple[NDArray[Any], NDArray[Any]]:
    space = leaf.space
    shape = space.shape if 1 <= len(space.shape) <= 3 else (math.prod(space.shape),)
    if leaf.choices or isinstance(space, spaces.MultiBinary):
        return _unit_bounds(
            (sum(count for _, count in leaf.choices),) if leaf.choices else shape, -1.0
        )
    low, high = _bounds(space)
    return low.reshape(shape), high.reshape(shape)


def _shapes(leaves: list[_Leaf], bounds: list[tuple[NDArray[Any], NDArray[Any]]]) -> Any:
    if len(leaves) == 1:
        return bounds[0][0].shape
    return {
        ".".join(map(str, leaf.path)): low.shape
        for leaf, (low, _) in zip(leaves, bounds, strict=True)
    }


def _joined(bounds: list[tuple[NDArray[Any], NDArray[Any]]]) -> list[NDArray[Any]]:
    return [np.concatenate([bound.ravel() for bound in side]) for side in zip(*bounds, strict=True)]


def _input_scaling(low: NDArray[Any], high: NDArray[Any]) -> Scaling | None:
    """Large or narrow bounds become [-1, 1], or [0, 1] if they start at 0, as pixels do."""
    peak = np.maximum(abs(low), abs(high))
    awkward = (peak < _UNBOUNDED) & (low < high) & ((peak > LARGEST_UNSCALED) | (high - low < 1))
    offsets = np.where(awkward & (low != 0), (low + high) / 2, 0)
    # Wide bounds around zero are mostly of speeds, whose usual values are far smaller.
    reach = np.where((low == -high) & (peak > LARGEST_UNSCALED), _WIDE_REACH, 1)
    return Scaling.of(offsets, np.where(awkward, (high - offsets) / reach, 1))


def _output_scaling(low: NDArray[Any], high: NDArray[Any]) -> Scaling | None:
    """[-1, 1] spans the bounds. Where one is missing, it spans 2 from the other."""
    no_low, no_high = low <= -_UNBOUNDED, high >= _UNBOUNDED
    low = np.where(no_low, np.where(no_high, -1, high - 2), low)
    high = np.where(no_high, low + 2, high)
    return Scaling.of((low + high) / 2, np.where(high > low, (high - low) / 2, 1))
