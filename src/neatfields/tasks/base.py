"""What a search needs of a task."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.random import Purpose
from neatfields.errors import InputError
from neatfields.network.form import Networks
from neatfields.network.trials import Trials
from neatfields.settings import Seed, about
from neatfields.shapes import Interface
from neatfields.validation import typed_fields


class Scores(NamedTuple):
    fitness: NDArray[np.float64]  # (networks,)
    steps: int  # Network steps that the task asked for, of all networks together.
    solved: NDArray[np.bool_] | None = None  # From a task in which fitness does not tell.


class Model(Protocol):
    developed: Networks
    interface: Interface


def never() -> bool:
    return False


class Task(msgspec.Struct, frozen=True, kw_only=True, dict=True, forbid_unknown_fields=True):
    """A problem. Its fields are its parameters, and its docstring's first line is its summary."""

    name: ClassVar[str]
    # Whether a champion solves the task by passing `passes`, and not by reaching `goal`.
    tests_champions: ClassVar[bool] = False

    seed: Annotated[Seed | None, about("Fixes the task's random episodes. The run's if unset.")] = (
        None
    )
    origin: Any = None  # "FILE.py:NAME", if that is where it came from.

    @property
    def reference(self) -> str | None:
        """What `neatfields.task` takes to make it again, unless it holds the user's objects."""
        is_built_in = type(self).__module__.startswith("neatfields.")
        holds_objects = set(self.__struct_fields__) > {"origin", *self.parameters}
        return self.name if is_built_in and not holds_objects else None

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in typed_fields(type(self))}

    @property
    def interface(self) -> Interface:
        raise NotImplementedError

    @property
    def goal(self) -> float:
        """The fitness at which the task is solved. Infinite if something else decides."""
        raise NotImplementedError

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        """Score networks, each as if alone. Long work gives up once `stopping` says so."""
        raise NotImplementedError

    def passes(self, champion: Networks) -> bool:
        raise NotImplementedError

    def score(self, network: Model) -> float:
        """The fitness of one network."""
        return float(self.evaluate(self.accepted(network)).fitness[0])

    def measures(self, network: Model) -> dict[str, float]:
        """What the papers report of a champion besides its fitness."""
        return {}

    def portable(self) -> Self:
        """The task in a form that means the same in another process."""
        return self

    def close(self) -> None:
        """Let go of what evaluating has opened. It is opened again when needed."""

    def seeded(self, seed: int) -> Self:
        return self if self.seed is not None else msgspec.structs.replace(self, seed=seed)

    def _generator(self, use: int = 0) -> np.random.Generator:
        if self.seed is None:
            raise InputError(
                f"{self.name} has random episodes: give it a seed, or use a result's `task`"
            )
        return np.random.default_rng([self.seed, Purpose.TASK, use])

    def accepted(self, network: Model) -> Networks:
        given, wanted = network.interface, self.interface
        if (given.inputs, given.outputs) != (wanted.inputs, wanted.outputs):
            raise InputError(
                f"{self.name} needs inputs {wanted.inputs.described} and outputs "
                f"{wanted.outputs.described}, but the network has {given.inputs.described} "
                f"and {given.outputs.described}"
            )
        return network.developed


class TrialTask(Task, frozen=True, kw_only=True):
    """A task whose inputs do not depend on what the network does."""

    def make_trials(self) -> Trials:
        raise NotImplementedError

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        """Fitness, from responses of shape (networks, reads, outputs, episodes)."""
        raise NotImplementedError

    @cached_property
    def trials(self) -> Trials:
        return self.make_trials()

    def evaluate(self, networks: Networks, stopping: Callable[[], bool] = never) -> Scores:
        parts = [self.judge(part) for part in self.trials.responses_in_parts(networks, stopping)]
        fitness = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return Scores(fitness, networks.network_count * self.trials.steps)
