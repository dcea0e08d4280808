"""Elementary functions on lanes. The C library's own take one number at a time."""

import math

from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import Lanes, fma, nearest_whole, spread

# A minimax fit of tanh(x) / x as a ratio of polynomials in x^2, highest power first.
_TANH_NUMERATOR = (1.548963802e-08, 2.206694444e-05, 3.581643337e-03, 1.345285922e-01, 1.0)
_TANH_DENOMINATOR = (8.623720191e-07, 3.427984484e-04, 2.620233968e-02, 4.678618908e-01, 1.0)
# The fit holds up to here, and in single precision stays within [-1, 1].
_TANH_REACH = 7.9

_SINE_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(7)))
_COSINE_SERIES = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(7)))
_EXP_SERIES = tuple(1 / math.factorial(n) for n in reversed(range(8)))

# Pi in two parts, the first exact in single precision, so that large angles keep their phase.
_PI_HEAD = 3.1415927410125732
_PI_TAIL = math.pi - _PI_HEAD


@inlined
def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    total = spread(coefficients[0], x)
    for index in range(1, len(coefficients)):
        total = fma(total, x, coefficients[index])
    return total


@inlined
def clamp(x: Lanes, bound: float) -> Lanes:
    return min(max(x, -bound), bound)


@inlined
def tanh(x: Lanes) -> Lanes:
    """Within 4e-7 in single precision."""
    x = clamp(x, _TANH_REACH)
    square = x * x
    return x * polynomial(_TANH_NUMERATOR, square) / polynomial(_TANH_DENOMINATOR, square)


@inlined
def small_sine(angle: Lanes) -> Lanes:
    """Within 1e-9 up to a right angle, and within 1e-14 up to 0.7."""
    return angle * polynomial(_SINE_SERIES, angle * angle)


@inlined
def small_cosine(angle: Lanes) -> Lanes:
    """Within 1e-8 up to a right angle, and within 1e-13 up to 0.7."""
    return polynomial(_COSINE_SERIES, angle * angle)


@inlined
def sine(angle: Lanes) -> Lanes:
    """Within 3e-7 in single precision, for angles up to 10,000."""
    half_turns = nearest_whole(angle * (1 / math.pi))
    rest = fma(half_turns, -_PI_TAIL, fma(half_turns, -_PI_HEAD, angle))
    odd = abs(fma(nearest_whole(half_turns * 0.5), -2.0, half_turns))
    return small_sine(clamp(rest, 1.6)) * fma(odd, -2.0, 1.0)


@inlined
def gaussian(x: Lanes) -> Lanes:
    """exp(-x^2), within 2e-6 in single precision."""
    # The series is short for a sixteenth of the exponent; four squarings bring the rest back.
    root = polynomial(_EXP_SERIES, min(x * x, 24.0) * (-1 / 16))
    for _ in range(4):
        root = root * root
    return root
