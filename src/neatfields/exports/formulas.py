"""The activations as lists of single-precision operations, traced from the runtime's own source.

An export that used its language's tanh would differ in the last digits, and a deep network or a
feedback loop can magnify that without bound.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from neatfields.compiled.jit import in_python
from neatfields.network.activations import Activation, apply

ARGUMENT = "x"
_FUNCTIONS = ("fma", "min", "max", "abs", "nearest_whole")


class Operation(NamedTuple):
    result: str
    kind: str  # "multiply", "divide", or one of `_FUNCTIONS`.
    operands: list[str | float]  # Earlier results, `ARGUMENT`, or constants.


class _Value(NamedTuple):
    name: str
    operations: list[Operation]

    def __mul__(self, other: object) -> "_Value":
        return _record(self.operations, "multiply", self, other)

    def __truediv__(self, other: object) -> "_Value":
        return _record(self.operations, "divide", self, other)


def _record(operations: list[Operation], kind: str, *operands: object) -> _Value:
    listed = [one.name if isinstance(one, _Value) else float(np.float32(one)) for one in operands]  # type: ignore[arg-type]
    operations.append(Operation(f"v{len(operations)}", kind, listed))
    return _Value(operations[-1].result, operations)


def formula(activation: Activation) -> list[Operation]:
    """The last operation gives the value."""
    operations: list[Operation] = []
    stand_ins = {name: partial(_record, operations, name) for name in _FUNCTIONS}
    traced = in_python(apply, stand_ins | {"spread": lambda value, _: value})
    traced(activation.value, _Value(ARGUMENT, operations))
    return operations


def statements(
    activation: Activation, templates: Mapping[str, str], number: Callable[[float], str]
) -> list[tuple[str, str]]:
    """Each result's name and its expression, given how a language writes operations and numbers."""
    return [
        (
            result,
            templates[kind].format(*(o if isinstance(o, str) else number(o) for o in operands)),
        )
        for result, kind, operands in formula(activation)
    ]
