"""Closed-loop episodes, with a different network and its own simulation in each lane.

A world is a named tuple of its parameters, with four methods that are compiled into the loop.
`state` is its own array of float64 lanes.

    reset(state, lane, episode)      start an episode in one lane
    observe(state, inputs)           write what the networks see, in all lanes
    act(state, outputs)              move on one step; returns the mask of lanes that have ended
    score(state, lane, steps, ended) the score of one lane, after it ended or ran out of steps
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from neatfields.compiled.jit import OPTIONS, helper, inlined, kernel, uncached
from neatfields.compiled.lanes import (
    LaneArray,
    Lanes,
    lane_array,
    lane_bits,
    load,
    store,
    with_lane,
)
from neatfields.network import runtime
from neatfields.network.block import Block, seat, seat_copy
from neatfields.network.form import Networks

WIDTH = 8
METHODS = ("reset", "observe", "act", "score")

# Python handles Ctrl-C only between kernel calls, so a call does about this many link updates.
_WORK_PER_CALL = 20_000_000
_WORK_OF_A_WORLD = 200

_LANE = np.dtype([("job", np.int64), ("started", np.int64)])
_CLOCK = np.dtype([(name, np.int64) for name in ("now", "next_job", "last_lane", "busy")])


class World(Protocol):
    def reset(self, state: LaneArray, lane: int, episode: int) -> None: ...
    def observe(self, state: LaneArray, inputs: LaneArray) -> None: ...
    def act(self, state: LaneArray, outputs: LaneArray) -> Lanes: ...
    def score(self, state: LaneArray, lane: int, steps: int, ended: bool) -> float: ...


class Outcomes(NamedTuple):
    scores: NDArray[np.float64]  # (networks, episodes)
    steps: NDArray[np.int64]  # (networks, episodes)
    ended: NDArray[np.bool_]  # (networks, episodes): by the world, and not by the step limit


class _Stage(NamedTuple):
    world_state: LaneArray
    network_state: LaneArray
    inputs: LaneArray
    outputs: LaneArray
    lanes: NDArray[Any]
    clock: NDArray[Any]


def play(
    world: World,
    state_size: int,
    networks: Networks,
    episodes: int,
    step_limit: int,
    stopping: Callable[[], bool],
) -> Outcomes:
    """Run every network through every episode."""
    shape = networks.network_count, episodes
    outcomes = Outcomes(np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape, np.bool_))
    block = Block.empty(networks, WIDTH)
    stage = _Stage(
        lane_array(state_size, WIDTH, np.float64),
        lane_array(2 * networks.most_rows, WIDTH),
        lane_array(networks.input_count, WIDTH),
        lane_array(networks.output_count, WIDTH),
        np.zeros(WIDTH, _LANE),
        np.zeros(1, _CLOCK),
    )
    run = _play if _is_built_in(type(world)) else _play_for(type(world))
    while not run(world, networks, block, stage, step_limit, outcomes) and not stopping():
        pass
    return outcomes


def states_of(world: World, state_size: int, network: Networks, episode: int, steps: int) -> Any:
    """The world's state before the first step and after each, up to its end: (steps + 1, size)."""
    states = lane_array((steps + 1) * state_size, 1, np.float64).reshape(steps + 1, state_size)
    sizes = network.input_count, 2 * network.most_rows, network.output_count
    taken = _record(world, network, episode, states, *(lane_array(size, 1) for size in sizes))
    return states["lanes"][: taken + 1, :, 0]


@kernel
def _record(
    world: World,
    network: Networks,
    episode: int,
    states: LaneArray,
    inputs: LaneArray,
    network_state: LaneArray,
    outputs: LaneArray,
) -> int:
    _reset(world, states[0], 0, episode)
    for step in range(1, len(states)):
        for index in range(states.shape[1]):
            store(states[step], index, load(states[step - 1], index))
        _observe(world, states[step], inputs)
        runtime.step(network, 0, inputs, network_state, outputs)
        if lane_bits(_act(world, states[step], outputs)):
            return step
    return len(states) - 1


@helper
def set_lane(state: LaneArray, index: int, lane: int, value: float) -> None:
    store(state, index, with_lane(load(state, index), lane, value))


@helper
def get_lane(state: LaneArray, index: int, lane: int) -> float:
    value: float = state[index].lanes[lane]
    return value


def _method(name: str) -> Callable[..., Any]:
    """Calls a world's method. Unlike a function passed as an argument, it can be cached."""

    def call(world: World, *arguments: Any) -> Any:
        raise NotImplementedError

    @overload(call, jit_options=OPTIONS | {"forceinline": True})
    def _(world, *arguments):  # type: ignore[no-untyped-def]
        method = _compiled_method(world.instance_class, name)
        return lambda world, *arguments: method(world, *arguments)

    return call


@functools.cache
def _compiled_method(world_type: type, name: str) -> Any:
    return (inlined if _is_built_in(world_type) else helper)(getattr(world_type, name))


def _is_built_in(world_type: type) -> bool:
    return world_type.__module__.startswith("neatfields.")


_reset, _observe, _act, _score = map(_method, METHODS)


@functools.cache
def _play_for(world_type: type) -> Callable[..., bool]:
    """One for each class, since Numba takes two classes of one name and shape for the same."""
    return uncached(_play)


@kernel
def _play(
    world: World, networks: Networks, block: Block, stage: _Stage, limit: int, outcomes: Outcomes
) -> bool:
    """Play for a while, giving each free lane the next episode. Returns whether all are done."""
    clock, episodes = stage.clock[0], outcomes.scores.shape[1]
    work = 0
    while work < _WORK_PER_CALL:
        deadline = clock.now + limit
        for lane in range(WIDTH):
            if not clock.busy >> lane & 1 and clock.next_job < outcomes.scores.size:
                if clock.next_job % episodes:
                    seat_copy(block, lane, clock.last_lane)
                else:
                    seat(block, lane, networks, clock.next_job // episodes)
                clock.last_lane = lane
                for slot in range(2 * (block.row_counts[lane] - networks.output_count)):
                    set_lane(stage.network_state, slot, lane, 0.0)
                _reset(world, stage.world_state, lane, clock.next_job % episodes)
                stage.lanes[lane].job, stage.lanes[lane].started = clock.next_job, clock.now
                clock.next_job += 1
                clock.busy |= 1 << lane
            if clock.busy >> lane & 1:
                deadline = min(deadline, stage.lanes[lane].started + limit)
        if clock.busy == 0:
            return True

        ended = 0
        step_work = _WORK_OF_A_WORLD + block.union.first_link[2 * block.union.first_row[1]]
        while ended == 0 and clock.now < deadline and work < _WORK_PER_CALL:
            _observe(world, stage.world_state, stage.inputs)
            runtime.step(block.union, 0, stage.inputs, stage.network_state, stage.outputs)
            ended = lane_bits(_act(world, stage.world_state, stage.outputs)) & clock.busy
            clock.now += 1
            work += step_work

        for lane in range(WIDTH):
            steps, over = clock.now - stage.lanes[lane].started, ended >> lane & 1 == 1
            if clock.busy >> lane & 1 and (over or steps == limit):
                job = stage.lanes[lane].job
                place = job // episodes, job % episodes
                outcomes.scores[place] = _score(world, stage.world_state, lane, steps, over)
                outcomes.steps[place], outcomes.ended[place] = steps, over
                clock.busy ^= 1 << lane
    return False
