"""The functions that a neuron may apply to its weighted sum."""

from enum import IntEnum

from neatfields.compiled.functions import clamp, gaussian, sine, tanh
from neatfields.compiled.hints import keep_apart
from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import Lanes, fma, lane_bits, where

# Unbounded functions stop here, so that a feedback loop cannot reach infinity.
LARGEST_VALUE = 1e9


class Activation(IntEnum):
    TANH = 0
    IDENTITY = 1
    SIGMOID = 2
    RELU = 3
    SINE = 4
    GAUSSIAN = 5
    ABSOLUTE = 6
    CLAMP = 7


_ACTIVATION_COUNT = len(Activation)


@inlined
def activate(codes: Lanes, total: Lanes) -> Lanes:
    """Apply the `Activation` whose code is `codes`: one number, or one in each lane."""
    if lane_bits(codes != Activation.TANH.value) == 0:
        return tanh(total)
    return _activate_mixed(codes, total)


@kernel
def _activate_mixed(codes: Lanes, total: Lanes) -> Lanes:
    keep_apart()
    result = total
    for code in range(_ACTIVATION_COUNT):
        if lane_bits(codes == code):
            result = where(codes == code, apply(code, total), result)
    return result


@inlined
def apply(code: int, total: Lanes) -> Lanes:
    total = clamp(total, LARGEST_VALUE)
    if code == Activation.TANH.value:
        return tanh(total)
    if code == Activation.SIGMOID.value:
        return fma(tanh(total * 0.5), 0.5, 0.5)
    if code == Activation.RELU.value:
        return max(total, 0.0)
    if code == Activation.SINE.value:
        return sine(total)
    if code == Activation.GAUSSIAN.value:
        return gaussian(total)
    if code == Activation.ABSOLUTE.value:
        return abs(total)
    if code == Activation.CLAMP.value:
        return clamp(total, 1.0)
    return total
