"""A task made of a user's own world, which runs in the same loop as the built-in control tasks."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from neatfields.errors import InputError
from neatfields.network.form import Networks
from neatfields.settings import Settings, about
from neatfields.shapes import Interface, Shapes
from neatfields.tasks.base import Scores, Task, never
from neatfields.tasks.control import METHODS, play
from neatfields.validation import checked


class CompiledTask(Task, frozen=True, kw_only=True):
    """Fitness is the mean score of the episodes."""

    name = "compiled"

    world: Any
    shapes: Any
    target: Any
    state: Annotated[int, Meta(ge=1, le=10**6), about("Numbers in the world's state.")]
    steps: Annotated[int, Meta(ge=1, le=10**9), about("The most steps of an episode.")]
    episodes: Annotated[int, Meta(ge=1, le=10**5), about("Episodes for each network.")]

    @property
    def interface(self) -> Interface:
        return Interface.of(*self.shapes)

    @property
    def goal(self) -> float:
        return math.inf if self.target is None else float(self.target)

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        outcomes = play(self.world, self.state, networks, self.episodes, self.steps, stopping)
        totals = outcomes.scores.cumsum(axis=1)[:, -1]
        if not np.isfinite(totals).all():
            raise InputError(f"{type(self.world).__name__}.score gave a number that is not finite")
        return Scores(totals / self.episodes, int(outcomes.steps.sum()))


def compiled_task(
    world: Any,
    *,
    inputs: Shapes,
    outputs: Shapes,
    state: int,
    steps: int,
    episodes: int = 1,
    goal: float | None = None,
) -> Task:
    """A task from a named tuple with the methods `reset`, `observe`, `act` and `score`."""
    if not (isinstance(world, tuple) and hasattr(world, "_fields")):
        raise InputError(f"the world is {world!r}: give an instance of a NamedTuple class")
    if missing := [name for name in METHODS if not callable(getattr(world, name, None))]:
        raise InputError(f"{type(world).__name__} lacks the method {missing[0]!r}: add it")
    Interface.of(inputs, outputs)
    counts = checked(
        "parameter", {"state": state, "steps": steps, "episodes": episodes}, CompiledTask
    )
    target = checked("parameter", {"goal": goal}, Settings)["goal"]
    return CompiledTask(world=world, shapes=(inputs, outputs), target=target, **counts)
