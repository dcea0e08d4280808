"""Two things to tell LLVM where its own guess is slower."""

from typing import Any

from llvmlite import ir
from numba import types

from neatfields.compiled.jit import primitive


@primitive
def keep_rolled(_: Any) -> Any:
    """Stops LLVM from unrolling the loop that it stands in, which slows a loop of a few turns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("nounwind", "readnone"))

    return types.void, generate


@primitive
def keep_apart(_: Any) -> Any:
    """Stops LLVM from inlining the kernel that it stands in, so that it has its own registers."""
    return types.void, lambda _, builder, *rest: builder.function.attributes.add("noinline")
