"""Scratch space, and array operations without the checks and fix-ups of Numba's own."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numpy.typing import NDArray

from neatfields.compiled.jit import primitive

_this_thread = threading.local()


def scratch(
    dtype: np.dtype[Any], count: int, make: Callable[[int, Any], NDArray[Any]] = np.empty
) -> NDArray[Any]:
    """At least `count` items, for one kernel call. Each thread keeps one such array of a dtype."""
    array: NDArray[Any] | None = _this_thread.__dict__.get(dtype)  # type: ignore[call-overload]
    if array is None or len(array) < count:
        array = _this_thread.__dict__[dtype] = make(2 * count, dtype)  # type: ignore[index]
    return array


@primitive
def tail(_: Any, array: Any, first: Any) -> Any:
    """`array[first:]` of a contiguous one-dimensional array, for a `first` that is in range."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        skipped = context.cast(builder, values[1], first, types.intp)
        view.data = builder.gep(view.data, [skipped], inbounds=True)
        view.nitems = builder.sub(view.nitems, skipped)
        view.shape = cgutils.pack_array(builder, [view.nitems])
        return view._getvalue()

    return array, generate


@primitive
def copy_items(_: Any, target: Any, source: Any, count: Any) -> Any:
    """`target[:count] = source[:count]`, for contiguous arrays of one type that do not overlap."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        into, out_of = (context.make_array(target)(context, builder, one) for one in values[:2])
        items = context.cast(builder, values[2], count, types.intp)
        cgutils.raw_memcpy(builder, into.data, out_of.data, items, into.itemsize)

    return types.void, generate


@primitive
def stash(_: Any, room: Any, value: Any) -> Any:
    """Copy a value, as kernels hold it, into bytes. Its arrays must outlive the copy."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], _pointer(context, builder, room, values[0], value), align=1)

    return types.void, generate


def unstasher(example: Any) -> Callable[..., Any]:
    """A function for kernels that gives back what `stash` kept, if that was typed like this."""
    kind = typeof(example)

    @primitive
    def unstash(_: Any, room: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, room, values[0], kind), align=1)

        return kind, generate

    return unstash


def _pointer(context: Any, builder: Any, room_type: Any, room: Any, kind: Any) -> Any:
    data = context.make_array(room_type)(context, builder, room).data
    return builder.bitcast(data, context.get_value_type(kind).as_pointer())


@primitive
def count_bits(_: Any, bits: Any) -> Any:
    return bits, lambda _, builder, signature, values: builder.ctpop(values[0])


@primitive
def wide(_: Any, number: Any) -> Any:
    """A record's narrow integer as an int64, which is what mixes with other integers."""
    return types.int64, lambda context, builder, _, values: context.cast(
        builder, values[0], number, types.int64
    )
