"""Explicit vectors for kernels: a value of type `Lanes` holds one number in each of its lanes.

Arithmetic and comparisons act lane by lane, and a plain number beside lanes is repeated to fit.
LLVM lowers them to whatever vector instructions the processor has. No operation is reordered or
fused unless the kernel says so, which makes results the same at every width on every processor.

An array of lanes is a structured array whose one field, `lanes`, gives the width. `load` and
`store` move whole vectors; `array[index].lanes[lane]` reaches a single lane.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel, primitive
from neatfields.compiled.memory import scratch

Lanes: TypeAlias = Any
LaneArray: TypeAlias = NDArray[Any]

_CACHE_LINE = 64


def lane_array(count: int, width: int, dtype: type = np.float32) -> LaneArray:
    """A zeroed array of `count` vectors, aligned so that none straddles a cache line."""
    vector = _vector_dtype(width, dtype)
    memory = np.zeros(count * vector.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray((count,), vector, memory, -_start_of(memory) % _CACHE_LINE)


def lane_scratch(count: int, width: int) -> LaneArray:
    """At least `count` vectors of any content, for one kernel call."""
    return scratch(_vector_dtype(width, np.float32), count, lambda size, _: lane_array(size, width))


@kernel
def _start_of(memory: NDArray[np.uint8]) -> int:
    """In Python the same expression takes several microseconds."""
    return memory.ctypes.data


@functools.cache
def _vector_dtype(width: int, dtype: type) -> np.dtype[Any]:
    return np.dtype([("lanes", dtype, (width,))])


SINGLE = _vector_dtype(1, np.float32)  # What an array of float32 is viewed as to be one lane wide.


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype = dtype
        self.width = width
        super().__init__(f"Lanes({dtype} x {width})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _element_type(array: Any) -> Any:
    if not isinstance(array.dtype, types.Record):
        return array.dtype
    field = array.dtype.typeof("lanes")
    return LanesType(field.dtype, field.shape[0])


def _address(context: Any, builder: Any, signature: Any, values: Any, element: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        with builder.if_then(builder.icmp_unsigned(">=", index, array.nitems), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    pointer = builder.gep(array.data, [index], inbounds=True)
    return builder.bitcast(pointer, context.get_value_type(element).as_pointer())


def _fitted(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """Convert a number to lanes, or lanes to another precision."""
    if given == wanted:
        return value
    vector = context.get_value_type(wanted)
    if isinstance(given, LanesType):
        widening = wanted.dtype.bitwidth > given.dtype.bitwidth
        return (builder.fpext if widening else builder.fptrunc)(value, vector)
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), wanted.width)(None))


def _widest(operands: Any) -> LanesType:
    vectors = [operand for operand in operands if isinstance(operand, LanesType)]
    return max(vectors, key=lambda lanes: getattr(lanes.dtype, "bitwidth", 0))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator that brings all operands to one type and hands them to `emit`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _widest(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_fitted(context, builder, *pair, common) for pair in pairs))

    return generate


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        vector = operands[0].type
        signature = ir.FunctionType(vector, [vector] * len(operands))
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), operands
        )

    return emit


@primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`: lanes from an array of lanes, a number from an array of numbers."""
    element = _element_type(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, element), align=4)

    return element, generate


@primitive
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`, in the array's precision."""
    element = _element_type(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _fitted(context, builder, values[2], value, element)
        builder.store(vector, _address(context, builder, signature, values, element), align=4)

    return types.void, generate


@primitive
def load_run(_: Any, numbers: Any, first: Any, like: Any) -> Any:
    """Consecutive numbers from `first` on, as lanes of the type of `like`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, like), align=4)

    return like, generate


@primitive
def store_run(_: Any, numbers: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=4)

    return types.void, generate


@primitive
def gather(_: Any, numbers: Any, places: Any, like: Any) -> Any:
    """The numbers at the first few `places`, as lanes of the type of `like`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(numbers)(context, builder, values[0]).data
        indices = context.make_array(places)(context, builder, values[1]).data
        lanes = values[2]
        for lane in map(ir.IntType(32), range(like.width)):
            index = builder.load(builder.gep(indices, [lane]))
            lanes = builder.insert_element(lanes, builder.load(builder.gep(table, [index])), lane)
        return lanes

    return like, generate


@primitive
def spread(_: Any, value: Any, like: Any) -> Any:
    """A number or lanes, in the type of the lanes or of the array of lanes `like`."""
    wanted = like if isinstance(like, LanesType) else _element_type(like)
    return wanted, lambda context, builder, _, values: _fitted(
        context, builder, values[0], value, wanted
    )


@primitive
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, rounded once."""
    return _widest([left, right, addend]), _lanewise(_llvm("fma"))


@primitive
def nearest_whole(_: Any, value: Any) -> Any:
    return value, _lanewise(_llvm("rint"))


@primitive
def square_root(_: Any, value: Any) -> Any:
    return value, _lanewise(_llvm("sqrt"))


@primitive
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    common = _widest([chosen, otherwise])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(
            _fitted(context, builder, values[0], mask, LanesType(types.boolean, common.width)),
            _fitted(context, builder, values[1], chosen, common),
            _fitted(context, builder, values[2], otherwise, common),
        )

    return common, generate


@primitive
def with_lane(_: Any, lanes: Any, lane: Any, value: Any) -> Any:
    """The same lanes, but for one that holds `value`."""
    numbers = LanesType(types.int32, lanes.width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = _fitted(context, builder, values[1], lane, numbers)
        mask = builder.icmp_signed("==", wanted, wanted.type(list(range(lanes.width))))
        return builder.select(mask, _fitted(context, builder, values[2], value, lanes), values[0])

    return lanes, generate


@primitive
def lane_bits(_: Any, mask: Any) -> Any:
    """An integer with bit `lane` set where the mask holds. A plain bool gives 0 or 1."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(getattr(mask, "width", 1)))
        return builder.zext(bits, ir.IntType(64))

    return types.int64, generate


def _overload(
    function: Callable[..., Any], emit: Callable[..., Any], compares: bool = False
) -> None:
    def result_type(left: Any, right: Any) -> Any:
        if not isinstance(left, LanesType) and not isinstance(right, LanesType):
            return None
        common = _widest([left, right])
        return LanesType(types.boolean, common.width) if compares else common

    type_callable(function)(lambda _: result_type)
    for operands in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(function, *operands)(_lanewise(emit))


def _overload_unary(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda x: x if isinstance(x, LanesType) else None)
    lower_builtin(function, LanesType)(_lanewise(emit))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
    "and": ir.IRBuilder.and_,
    "or": ir.IRBuilder.or_,
}.items():
    _overload(getattr(operator, f"__{_name}__"), _emit)
    _overload(getattr(operator, f"__i{_name}__"), _emit)
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    _overload(getattr(operator, _name), _comparison(_symbol), compares=True)
_overload(min, _extreme("<"))
_overload(max, _extreme(">"))
_overload_unary(abs, _llvm("fabs"))
_overload_unary(operator.neg, ir.IRBuilder.fneg)
_overload_unary(
    operator.invert, lambda builder, mask: builder.xor(mask, mask.type([1] * mask.type.count))
)
