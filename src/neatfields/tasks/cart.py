"""A cart with one or two hinged poles (Wieland 1991), with the constants of Stanley's NEAT."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.functions import small_cosine, small_sine
from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import LaneArray, Lanes, fma, load, spread, store
from neatfields.tasks.control import set_lane

GRAVITY = -9.8
CART_MASS = 1.0
LONG_MASS, LONG_HALF_LENGTH = 0.1, 0.5
SHORT_MASS, SHORT_HALF_LENGTH = 0.01, 0.05
HINGE_FRICTION = 2e-6
FORCE = 10.0
TIME_STEP = 0.01
STEPS_PER_ACTION = 2
TRACK_LIMIT = 2.4

# The state: x, its velocity, then each pole's angle and angular velocity.
MOTION = 6
_INPUT_SCALES = (1 / 4.8, 1 / 2, 1 / 0.52, 1 / 2, 1 / 0.52, 1 / 2)
# After those comes a ring of recent wiggle, with its cursor, which all lanes share.
_WIGGLE_STEPS = 100
_CURSOR, _RING = MOTION, MOTION + 1
_RING_SIZE = _WIGGLE_STEPS + 1  # The step that fails is not counted.
STATE_SIZE = _RING + _RING_SIZE

_STAGE_WEIGHTS = tuple(TIME_STEP * weight / 6 for weight in (1, 2, 2, 1))
_STAGE_OFFSETS = (TIME_STEP / 2, TIME_STEP / 2, TIME_STEP, 0.0)


class Cart(NamedTuple):
    """The world of all pole tasks."""

    starts: NDArray[np.float64]  # (episodes, MOTION)
    poles: int
    sees_velocities: bool
    angle_limit: float
    punishes_wiggle: bool

    def reset(self, state: LaneArray, lane: int, episode: int) -> None:
        for index in range(MOTION):
            set_lane(state, index, lane, self.starts[episode, index])

    def observe(self, state: LaneArray, inputs: LaneArray) -> None:
        stride = 1 if self.sees_velocities else 2
        for index in range(len(inputs)):
            store(inputs, index, load(state, index * stride) * _INPUT_SCALES[index * stride])

    def act(self, state: LaneArray, outputs: LaneArray) -> Lanes:
        force = spread(load(outputs, 0), state) * FORCE
        motion = (
            load(state, 0), load(state, 1), load(state, 2),
            load(state, 3), load(state, 4), load(state, 5),
        )  # fmt: skip
        for _ in range(STEPS_PER_ACTION):
            motion = _runge_kutta(motion, force, self.poles - 1.0)
        for index in range(MOTION):
            store(state, index, motion[index])
        x, velocity, long_angle, long_spin, short_angle, _ = motion
        if self.punishes_wiggle:
            cursor = (int(state[_CURSOR].lanes[0]) + 1) % _RING_SIZE
            store(state, _CURSOR, cursor)
            store(state, _RING + cursor, abs(x) + abs(velocity) + abs(long_angle) + abs(long_spin))
        return (abs(x) > TRACK_LIMIT) | (max(abs(long_angle), abs(short_angle)) > self.angle_limit)

    def score(self, state: LaneArray, lane: int, steps: int, ended: bool) -> float:
        balanced = steps - ended
        if not self.punishes_wiggle:
            return 1.0 * balanced
        # Gruau, Whitley and Pyeatt 1996
        fitness = 0.1 * balanced / 1000
        if balanced > _WIGGLE_STEPS:
            wiggle, last = 0.0, int(state[_CURSOR].lanes[0]) - ended
            for age in range(_WIGGLE_STEPS):
                wiggle += state[_RING + (last - age) % _RING_SIZE].lanes[lane]
            fitness += 0.9 * 0.75 / max(wiggle, 1e-12)
        return fitness


Motion = tuple[Lanes, ...]


@inlined
def _runge_kutta(motion: Motion, force: Lanes, second_pole: float) -> Motion:
    total = probe = motion
    for stage in range(4):
        rates = _rates(probe, force, second_pole)
        total = _advanced(total, rates, _STAGE_WEIGHTS[stage])
        probe = _advanced(motion, rates, _STAGE_OFFSETS[stage])
    return total


@inlined
def _advanced(motion: Motion, rates: Motion, time: float) -> Motion:
    return (
        fma(rates[0], time, motion[0]), fma(rates[1], time, motion[1]),
        fma(rates[2], time, motion[2]), fma(rates[3], time, motion[3]),
        fma(rates[4], time, motion[4]), fma(rates[5], time, motion[5]),
    )  # fmt: skip


@inlined
def _rates(motion: Motion, force: Lanes, second_pole: float) -> Motion:
    """With `second_pole` 0 instead of 1, the short pole has no mass and stays upright."""
    _, velocity, long_angle, long_spin, short_angle, short_spin = motion
    long = _pole(long_angle, long_spin, LONG_MASS, LONG_HALF_LENGTH)
    short = _pole(short_angle, short_spin, SHORT_MASS, SHORT_HALF_LENGTH)
    push = fma(short.push, second_pole, force + long.push)
    acceleration = push / fma(short.inertia, second_pole, CART_MASS + long.inertia)
    long_rate = fma(acceleration, long.cosine, long.lean) * (-0.75 / LONG_HALF_LENGTH)
    short_rate = fma(acceleration, short.cosine, short.lean) * (
        second_pole * -0.75 / SHORT_HALF_LENGTH
    )
    return velocity, acceleration, long_spin, long_rate, short_spin, short_rate


class _Pole(NamedTuple):
    cosine: Lanes
    lean: Lanes  # Gravity and friction about the hinge.
    push: Lanes  # The force on the cart.
    inertia: Lanes  # The mass that the cart feels.


@inlined
def _pole(angle: Lanes, spin: Lanes, mass: float, half_length: float) -> _Pole:
    sine, cosine = small_sine(angle), small_cosine(angle)
    lean = fma(sine, GRAVITY, spin * (HINGE_FRICTION / (mass * half_length)))
    weighted_cosine = cosine * (0.75 * mass)
    push = fma(weighted_cosine, lean, spin * spin * (mass * half_length) * sine)
    return _Pole(cosine, lean, push, fma(-weighted_cosine, cosine, mass))
