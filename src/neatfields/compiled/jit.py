"""The one decorator that compiles kernels.

Kernels run without Numba's memory runtime, so they cannot allocate: callers pass every array in.
In return no helper pays for reference counts, and compiling takes less time.
"""

import functools
import time
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeAlias, TypeVar, cast

from numba import njit, typeof, types
from numba.core import event
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from neatfields.compiled.cache import cache_for

Function = TypeVar("Function", bound=Callable[..., Any])

# One element of a structured array. Kernels get it by reference, with its fields as attributes.
Record: TypeAlias = Any

# Set in full, because a callee otherwise inherits these from whichever kernel calls it first.
OPTIONS = {"fastmath": False, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on first use, whether Python calls it or another kernel does."""
    return cast(Function, _Kernel(function, inline=False))


def inlined(function: Function) -> Function:
    """A kernel for inner loops: its callers always take it in whole."""
    return cast(Function, _Kernel(function, inline=True))


def helper(function: Function) -> Function:
    """Compile a function for a world's methods to call. An index out of bounds raises an error."""
    return cast(Function, _Kernel(function, inline=True, checked=True))


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A kernel with all its arguments, which skips the search for their types on each call.

    The kernel must always be called with the same types.
    """
    entry = cast(_Kernel, function)._entry
    if not entry.overloads:
        entry.compile(tuple(map(typeof, arguments)))
    (compiled,) = entry.overloads.values()
    return functools.partial(compiled.entry_point, *arguments)


def uncached(function: Function) -> Function:
    """A kernel for users' types. The cache could not tell when their code has changed."""
    return cast(Function, njit(nogil=True, **OPTIONS)(cast(_Kernel, function)._function))


def spliced(function: Function) -> Function:
    """Pasted into its callers before typing. Only so can a tuple with a record be returned."""
    return cast(Function, njit(inline="always", **OPTIONS)(function))


def primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A function for kernels that maps its arguments' types to (result type, code generator)."""

    @functools.wraps(definition)
    def typed(_: Any, *arguments: Any) -> Any:
        result, generate = definition(_, *arguments)
        return result(*arguments), generate

    return intrinsic(typed)  # type: ignore[no-any-return]


def in_python(function: Callable[..., Any], stand_ins: dict[str, Any]) -> Callable[..., Any]:
    """A kernel and those that it calls as plain functions, with some names given other meanings."""
    plain = cast(_Kernel, function)._function
    used = {name: plain.__globals__.get(name) for name in plain.__code__.co_names}
    callees = {
        name: in_python(one, stand_ins) for name, one in used.items() if isinstance(one, _Kernel)
    }
    return FunctionType(plain.__code__, plain.__globals__ | callees | stand_ins)


def compile_seconds() -> float:
    """The time that this process has spent on compiling kernels and on loading compiled ones."""
    return _stopwatch.seconds


class _Kernel:
    def __init__(self, function: Callable[..., Any], inline: bool, checked: bool = False) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._options = {"forceinline": inline} | ({"boundscheck": True} if checked else {})

    def __call__(self, *arguments: Any) -> Any:
        return self._entry(*arguments)

    @functools.cached_property
    def _entry(self) -> Any:
        dispatcher = njit(nogil=True, **OPTIONS)(self._function)
        dispatcher._cache = cache_for(self._function)
        return dispatcher

    @functools.cached_property
    def _callee(self) -> Any:
        options = {"nopython": True, "no_cpython_wrapper": True} | self._options
        return _Callee(self._function, targetoptions=OPTIONS | options)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, arguments)), keywords)


def _widened(argument: Any) -> Any:
    """Numba would compile one more copy for each constant and each narrow type that is passed."""
    if isinstance(argument, types.Integer):
        return types.int64
    return types.float64 if isinstance(argument, types.Float) else types.unliteral(argument)


class _Stopwatch(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.seconds = 0.0
        self._depth = 0
        self._started = 0.0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._started = time.perf_counter()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.perf_counter() - self._started


_stopwatch = _Stopwatch()
event.register("numba:compiler_lock", _stopwatch)
