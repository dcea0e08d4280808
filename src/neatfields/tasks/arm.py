"""Reaching with a segmented arm (Inden et al. 2012, section 4)."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.compiled.functions import small_cosine, small_sine
from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import LaneArray, Lanes, fma, lane_bits, load, spread, store, where
from neatfields.compiled.memory import tail
from neatfields.network.form import Networks
from neatfields.settings import about
from neatfields.shapes import Interface
from neatfields.tasks.base import Model, Scores, Task, never
from neatfields.tasks.control import Outcomes, play, set_lane, states_of

MOST_STEPS = 100
_TURN_PER_STEP = math.pi / 20
_SHOULDER_LIMIT, _JOINT_LIMIT = 0.75 * math.pi, 0.5 * math.pi
_HIT_DISTANCE = 0.01
_NEW_TARGETS = 1000

# The state. After these come the joint angles, and room to try out the next pose.
_GOAL_X, _GOAL_Y, _TIP_X, _TIP_Y, _REWARD, _ANGLES = range(6)


class Arm(NamedTuple):
    """An arm of length 1 at the origin, which starts out stretched along the x axis."""

    goals: NDArray[np.float64]  # (episodes, 2): x and y
    segments: int

    @property
    def state_size(self) -> int:
        return _ANGLES + 4 * self.segments + 2

    def reset(self, state: LaneArray, lane: int, episode: int) -> None:
        for index in range(_ANGLES + self.segments):
            set_lane(state, index, lane, 1.0 if index == _TIP_X else 0.0)
        set_lane(state, _GOAL_X, lane, self.goals[episode, 0])
        set_lane(state, _GOAL_Y, lane, self.goals[episode, 1])

    def observe(self, state: LaneArray, inputs: LaneArray) -> None:
        store(inputs, 0, (load(state, _GOAL_X) - load(state, _TIP_X)) * 0.5)
        store(inputs, 1, (load(state, _GOAL_Y) - load(state, _TIP_Y)) * 0.5)
        for joint in range(self.segments):
            scale = 1 / _JOINT_LIMIT if joint else 1 / _SHOULDER_LIMIT
            store(inputs, 2 + joint, load(state, _ANGLES + joint) * scale)

    def act(self, state: LaneArray, outputs: LaneArray) -> Lanes:
        count = self.segments
        angles, tried = tail(state, _ANGLES), tail(state, _ANGLES + count)
        xs, ys = tail(tried, count), tail(tried, 2 * count + 1)
        for joint in range(count):
            angle = load(angles, joint)
            turned = fma(load(outputs, joint), _TURN_PER_STEP, angle)
            limit = _JOINT_LIMIT if joint else _SHOULDER_LIMIT
            store(tried, joint, where(abs(turned) <= limit, turned, angle))

        blocked = place_joints(tried, count, xs, ys)
        if _may_curl(tried, count):
            blocked |= collides(xs, ys, count)
        for joint in range(count):
            store(angles, joint, where(blocked, load(angles, joint), load(tried, joint)))
        store(state, _TIP_X, where(blocked, load(state, _TIP_X), load(xs, count)))
        store(state, _TIP_Y, where(blocked, load(state, _TIP_Y), load(ys, count)))

        x, y = (
            load(state, _GOAL_X) - load(state, _TIP_X),
            load(state, _GOAL_Y) - load(state, _TIP_Y),
        )
        squared_distance = fma(x, x, y * y)
        store(state, _REWARD, fma(4.0 - squared_distance, 1 / 20, load(state, _REWARD)))
        return squared_distance <= _HIT_DISTANCE**2

    def score(self, state: LaneArray, lane: int, steps: int, ended: bool) -> float:
        reward: float = state[_REWARD].lanes[lane]
        return reward + ended * (2 * MOST_STEPS - steps + 1)


@inlined
def place_joints(angles: LaneArray, count: int, xs: LaneArray, ys: LaneArray) -> Lanes:
    """Work out where the joints are. Returns whether any is beyond 135 degrees from the x axis."""
    x = y = spread(0.0, angles)
    # The shoulder turns further than the series are good for, so it goes in two halves.
    half = load(angles, 0) * 0.5
    along, across = small_cosine(half) * (1 / count), small_sine(half) * (1 / count)
    least = x
    for joint in range(count):
        angle = load(angles, joint) if joint else half
        cosine, sine = small_cosine(angle), small_sine(angle)
        along, across = fma(along, cosine, -(across * sine)), fma(along, sine, across * cosine)
        x, y = x + along, y + across
        store(xs, joint + 1, x)
        store(ys, joint + 1, y)
        least = min(least, x + abs(y))
    return least < 0.0


@inlined
def _may_curl(angles: LaneArray, count: int) -> bool:
    """An arm whose segments all point into one half-plane cannot meet itself."""
    heading = lowest = highest = spread(0.0, angles)
    for joint in range(1, count):
        heading += load(angles, joint)
        lowest, highest = min(lowest, heading), max(highest, heading)
    return bool(lane_bits(highest - lowest > 3.14))


@inlined
def collides(xs: LaneArray, ys: LaneArray, count: int) -> Lanes:
    """Whether two segments cross. Within the joint limits, they must be three or more apart."""
    nearest = spread(1.0, xs)
    for one in range(count - 3):
        ax, ay = load(xs, one), load(ys, one)
        ux, uy = load(xs, one + 1) - ax, load(ys, one + 1) - ay
        cx, cy = load(xs, one + 3) - ax, load(ys, one + 3) - ay
        start_side = fma(ux, cy, -(uy * cx))
        for other in range(one + 3, count):
            dx, dy = load(xs, other + 1) - ax, load(ys, other + 1) - ay
            end_side = fma(ux, dy, -(uy * dx))
            # Each segment must have the other's ends on its two sides.
            own_side = fma(cx, dy, -(cy * dx))
            straddled = own_side * (own_side + start_side - end_side)
            nearest = min(nearest, max(start_side * end_side, straddled))
            cx, cy, start_side = dx, dy, end_side
    # Not merely below 0, which rounding can bring about for segments in one straight line.
    return nearest < -1e-24


class Reaching(Task, frozen=True, kw_only=True):
    """Bring the tip of a many-jointed arm to each of several targets"""

    name = "arm"
    goal = math.inf

    segments: Annotated[int, Meta(ge=1, le=1000), about("Segments, each with a joint.")] = 10
    targets: Annotated[int, Meta(ge=1, le=10_000), about("Targets, one to an episode.")] = 5

    @property
    def interface(self) -> Interface:
        return Interface.of({"goal": 2, "joints": (1, self.segments)}, (1, self.segments))

    @cached_property
    def arm(self) -> Arm:
        return self._draw_targets(self._generator(), self.targets)

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        outcomes = _reach(self.arm, networks, stopping)
        totals = outcomes.scores.cumsum(axis=1)[:, -1]
        return Scores(totals**2, int(outcomes.steps.sum()), np.asarray(outcomes.ended.all(axis=1)))

    def measures(self, network: Model) -> dict[str, float]:
        networks = self.accepted(network)
        new = self._draw_targets(self._generator(use=1), _NEW_TARGETS)
        return {
            "targets_reached": int(_reach(self.arm, networks, never).ended.sum()),
            "new_targets_reached": int(_reach(new, networks, never).ended.sum()),
        }

    def poses(self, network: Model, target: int) -> NDArray[np.float64]:
        """The joints' angles on the way to one target, as (steps + 1, segments)."""
        states = states_of(
            self.arm, self.arm.state_size, self.accepted(network), target, MOST_STEPS
        )
        return np.asarray(states[:, _ANGLES : _ANGLES + self.segments])

    def _draw_targets(self, generator: np.random.Generator, count: int) -> Arm:
        radii = generator.uniform(0.2, 0.95, count)
        directions = generator.uniform(-5 / 8 * math.pi, 5 / 8 * math.pi, count)
        goals = np.column_stack([radii * np.cos(directions), radii * np.sin(directions)])
        return Arm(goals, self.segments)


def _reach(arm: Arm, networks: Networks, stopping: Callable[[], bool]) -> Outcomes:
    return play(arm, arm.state_size, networks, len(arm.goals), MOST_STEPS, stopping)
