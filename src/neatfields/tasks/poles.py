"""The five pole balancing tasks (Inden et al. 2012, section 5)."""

import itertools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neatfields.network.form import Networks
from neatfields.settings import about
from neatfields.shapes import Interface
from neatfields.tasks.base import Model, Scores, Task, never
from neatfields.tasks.cart import MOTION, STATE_SIZE, Cart
from neatfields.tasks.control import play, states_of

_START = np.array([[0.0, 0.0, 0.07, 0.0, 0.0, 0.0]])
_ANGLE_LIMITS = {1: math.radians(12), 2: 0.628329}

_SHORT_EPISODE = 1000
_STARTS_TO_PASS = 200
_START_FRACTIONS = (0.05, 0.25, 0.5, 0.75, 0.95)
_START_RANGES = np.array([2.16, 1.35, 0.06283152, 0.15009752])


class Balancing(Task, frozen=True, kw_only=True):
    poles: ClassVar[int]
    sees_velocities: ClassVar[bool]

    steps: Annotated[int, Meta(ge=1, le=10**9), about("Actions to balance for.")] = 100_000

    @property
    def interface(self) -> Interface:
        inputs = (1 + self.poles) * (2 if self.sees_velocities else 1)
        return Interface.of(inputs, outputs=1, bias=0.5)

    @property
    def goal(self) -> float:
        return float(self.steps)

    @cached_property
    def cart(self) -> Cart:
        return Cart(_START, self.poles, self.sees_velocities, _ANGLE_LIMITS[self.poles], False)

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        return _balance(self.cart, networks, self.steps, stopping)

    def motions(self, network: Model, steps: int) -> NDArray[np.float64]:
        """The position and speed of the cart and of each pole, until one falls: (steps + 1, 6)."""
        states = states_of(self.cart, STATE_SIZE, self.accepted(network), 0, min(steps, self.steps))
        return np.asarray(states[:, :MOTION])


def _balance(cart: Cart, networks: Networks, limit: int, stopping: Callable[[], bool]) -> Scores:
    outcomes = play(cart, STATE_SIZE, networks, 1, limit, stopping)
    return Scores(outcomes.scores[:, 0], int(outcomes.steps.sum()))


class SinglePole(Balancing, frozen=True, kw_only=True):
    """Balance a pole on a cart"""

    name, poles, sees_velocities = "single-pole", 1, True


class SinglePoleNoVelocity(Balancing, frozen=True, kw_only=True):
    """Balance a pole, seeing positions only"""

    name, poles, sees_velocities = "single-pole-no-velocity", 1, False


class DoublePole(Balancing, frozen=True, kw_only=True):
    """Balance a long and a short pole on one cart"""

    name, poles, sees_velocities = "double-pole", 2, True


class DoublePoleNoVelocity(Balancing, frozen=True, kw_only=True):
    """Balance two poles, seeing positions only"""

    name, poles, sees_velocities = "double-pole-no-velocity", 2, False


class DoublePoleAntiWiggle(Balancing, frozen=True, kw_only=True):
    """Balance two poles calmly, seeing positions only, and from 200 of 625 starts"""

    name, poles, sees_velocities = "double-pole-anti-wiggle", 2, False
    tests_champions = True
    goal = math.inf

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        cart = self.cart._replace(punishes_wiggle=True)
        return _balance(cart, networks, _SHORT_EPISODE, stopping)

    def passes(self, champion: Networks) -> bool:
        lasts = _balance(self.cart, champion, self.steps, never).fitness[0] == self.steps
        return bool(lasts) and self._starts_balanced(champion) >= _STARTS_TO_PASS

    def measures(self, network: Model) -> dict[str, float]:
        return {"starts_balanced": self._starts_balanced(self.accepted(network))}

    def _starts_balanced(self, champion: Networks) -> int:
        starts = np.zeros((len(_START_FRACTIONS) ** 4, MOTION))
        fractions = np.array(list(itertools.product(_START_FRACTIONS, repeat=4)))
        starts[:, :4] = (2 * fractions - 1) * _START_RANGES
        cart = self.cart._replace(starts=starts)
        outcomes = play(cart, STATE_SIZE, champion, len(starts), _SHORT_EPISODE, never)
        return int((outcomes.scores == _SHORT_EPISODE).sum())
