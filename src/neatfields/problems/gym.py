"""A Gymnasium environment as a task."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import gymnasium
import msgspec
from msgspec import Meta

from neatfields.errors import InputError
from neatfields.flock import Flock
from neatfields.model import Network
from neatfields.problems.base import Played, Problem
from neatfields.problems.episodes import play_in_pool, play_in_vector
from neatfields.problems.spaces import Codec
from neatfields.settings import about
from neatfields.shapes import Interface

_POOL_SIZE = 48
_MOST_NATIVE_WIDTH = 4096
_STEPS_WITHOUT_A_LIMIT = 10_000


class GymTask(Problem, frozen=True, kw_only=True):
    """Fitness is the mean return of a generation's episodes."""

    validation_rounds = (5, 20, 100)

    source: Any  # An id, a function that makes an environment, an environment, or a vector of them.
    episodes: Annotated[int, Meta(ge=1, le=10_000), about("Episodes in each generation.")] = 3
    steps: Annotated[
        Annotated[int, Meta(ge=1, le=10**9)] | None,
        about("The most steps of an episode. If unset, the environment's own limit, or 10,000."),
    ] = None
    downscale: Annotated[
        int, Meta(ge=1, le=1000), about("Average images over squares of this side.")
    ] = 1
    native: Annotated[bool, about("Use the environment's own vector form, if it has one.")] = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"gym:{self._sample.spec.id}" if self._sample.spec else "gym"

    @property
    def reference(self) -> str | None:
        return f"gym:{self.source}" if isinstance(self.source, str) else None

    @property
    def step_limit(self) -> int:
        own_limit = getattr(self._sample.spec, "max_episode_steps", None)
        return self.steps or own_limit or _STEPS_WITHOUT_A_LIMIT

    def episode_seed(self, episode: int) -> int:
        return int(self._generator(episode).integers(2**31))

    @property
    def interface(self) -> Interface:
        return self._codec.interface

    @property
    def goal(self) -> float:
        threshold = getattr(self._sample.spec, "reward_threshold", None)
        return math.inf if threshold is None else float(threshold)

    @property
    def episodes_per_generation(self) -> int:
        return self.episodes

    @property
    def is_shared_out(self) -> bool:
        return not (self._is_vector or self._is_native)

    @property
    def welcomes_workers(self) -> bool:
        entry = getattr(self._sample.spec, "entry_point", None)
        return isinstance(self.source, str) and str(entry).startswith("gymnasium.")

    def act(self, network: Network, observation: Any) -> Any:
        """Step a network on one of the environment's observations, and return its action."""
        self.accepted(network)
        inputs = self._codec.inputs_of_each([observation])[0]
        outputs = network.step(self.interface.inputs.unflatten(inputs))
        return self._codec.actions_for_each(self.interface.outputs.flatten(outputs)[None])[0]

    def play(self, flock: Flock, episodes: Sequence[int], first_index: int = 0) -> Played:
        seeds, limit = list(map(self.episode_seed, episodes)), self.step_limit
        jobs = len(flock) * len(seeds)
        if self._is_vector:
            return play_in_vector(self._sample, self._codec, flock, seeds, limit)
        if self._is_native:
            width = min(jobs, _MOST_NATIVE_WIDTH)
            if width not in self._vectors:
                self._vectors[width] = gymnasium.make_vec(self.source, width, "vector_entry_point")
            return play_in_vector(self._vectors[width], self._codec, flock, seeds, limit)
        pool = self._pool
        while len(pool) < min(jobs, _POOL_SIZE) and (made := self.make()) is not pool[0]:
            pool.append(made)
        return play_in_pool(pool, self._codec, flock, seeds, limit)

    def close(self) -> None:
        sample = [self.__dict__.pop("_sample")] if "_sample" in self.__dict__ else []
        opened = [*self.__dict__.pop("_pool", sample), *self.__dict__.pop("_vectors", {}).values()]
        for environment in opened:
            if environment is not self.source:
                environment.close()

    def portable(self) -> "GymTask":
        """A worker would not know an id that the user's own program has registered."""
        return (
            msgspec.structs.replace(self, source=self._sample.spec)
            if isinstance(self.source, str)
            else self
        )

    def make(self, **options: Any) -> Any:
        """An environment. Only one that is made from an id takes the options."""
        if not isinstance(self.source, str | gymnasium.envs.registration.EnvSpec):
            return self.source() if callable(self.source) else self.source
        try:
            return gymnasium.make(self.source, **options)
        except (gymnasium.error.Error, ModuleNotFoundError) as error:
            raise InputError(
                f"cannot make gym:{self.source}: {' '.join(str(error).split())}"
            ) from None

    @cached_property
    def _sample(self) -> Any:
        environment = self.make()
        if not isinstance(environment, gymnasium.Env | gymnasium.vector.VectorEnv):
            raise InputError(
                f"expected a Gymnasium environment, got {environment!r}: for a fitness function, "
                "give `inputs` and `outputs` too"
            )
        return environment

    @cached_property
    def _pool(self) -> list[Any]:
        return [self._sample]

    @cached_property
    def _vectors(self) -> dict[int, Any]:
        return {}

    @property
    def _is_vector(self) -> bool:
        return isinstance(self._sample, gymnasium.vector.VectorEnv)

    @property
    def _is_native(self) -> bool:
        # A factory's wrappers would be lost in the native form.
        by_id = isinstance(self.source, str | gymnasium.envs.registration.EnvSpec)
        return self.native and by_id and self._sample.spec.vector_entry_point is not None

    @cached_property
    def _codec(self) -> Codec:
        prefix = "single_" if self._is_vector else ""
        spaces = (
            getattr(self._sample, f"{prefix}{role}_space") for role in ("observation", "action")
        )
        return Codec(*spaces, downscale=self.downscale)  # type: ignore[misc]
