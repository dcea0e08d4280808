"""Play Gymnasium episodes. A job is one network in one episode, counted network by network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from neatfields.compiled.lanes import SINGLE
from neatfields.flock import Flock
from neatfields.problems.base import Played
from neatfields.problems.spaces import Codec


def play_in_pool(
    environments: Sequence[Any], codec: Codec, flock: Flock, seeds: Sequence[int], limit: int
) -> Played:
    """Step plain environments side by side, so that one call steps all their networks."""
    scores, steps = np.zeros(len(flock) * len(seeds)), 0
    jobs = iter(range(len(scores)))
    size = 2 * flock.developed.most_rows
    state = np.zeros(len(environments) * size, SINGLE)

    def begin(slot: int) -> list[Any] | None:
        if (job := next(jobs, None)) is None:
            return None
        state["lanes"][slot * size : (slot + 1) * size] = 0
        observation, _ = environments[slot].reset(seed=seeds[job % len(seeds)])
        return [slot, job, clock + limit, observation]

    clock = 0
    seats = [seat for slot in range(len(environments)) if (seat := begin(slot))]
    rewards = [0.0] * len(seats)
    while seats:
        slots, numbers, deadlines, first_observations = zip(*seats, strict=True)
        observations, movers = list(first_observations), [environments[slot].step for slot in slots]
        members, starts = np.array(numbers) // len(seeds), np.array(slots) * size
        ended: list[int] = []
        deadline = min(deadlines)
        while not ended and clock < deadline:
            outputs = flock.step_rows(members, starts, state, codec.inputs_of_each(observations))
            for row, action in enumerate(codec.actions_for_each(outputs)):
                observations[row], reward, terminated, truncated, _ = movers[row](action)
                rewards[row] += float(reward)
                if terminated or truncated:
                    ended.append(row)
            clock, steps = clock + 1, steps + len(seats)
        for row in reversed(range(len(seats))):
            seats[row][3] = observations[row]
            if row in ended or clock == deadlines[row]:
                scores[numbers[row]], rewards[row] = rewards[row], 0.0
                if seat := begin(slots[row]):
                    seats[row] = seat
                else:
                    del seats[row], rewards[row]
    return Played(scores.reshape(len(flock), -1), steps)


def play_in_vector(
    vector: Any, codec: Codec, flock: Flock, seeds: Sequence[int], limit: int
) -> Played:
    """Play a vector environment's width of jobs at a time. Ended lanes are ignored."""
    width, total = vector.num_envs, len(flock) * len(seeds)
    takes_seed_lists = isinstance(vector.unwrapped, SyncVectorEnv | AsyncVectorEnv)
    resets_itself = vector.metadata.get("autoreset_mode") != AutoresetMode.DISABLED
    size = 2 * flock.developed.most_rows
    scores, steps, starts = np.zeros(total + width), 0, size * np.arange(width)
    for first in range(0, total, width):
        jobs = first + np.arange(width)
        members, state = (
            np.where(jobs < total, jobs // len(seeds), -1),
            np.zeros(width * size, SINGLE),
        )
        own_seeds = (
            [seeds[job % len(seeds)] for job in jobs] if takes_seed_lists else seeds[0] + first
        )
        observations, _ = vector.reset(seed=own_seeds)
        alive, returns = members >= 0, scores[first : first + width]
        for _ in range(limit):
            if not (playing := np.count_nonzero(alive)):
                break
            outputs = flock.step_rows(members, starts, state, codec.inputs(observations))
            observations, rewards, terminated, truncated, _ = vector.step(codec.actions(outputs))
            np.add(returns, rewards, out=returns, where=alive)
            steps += int(playing)
            if (ended := np.logical_or(terminated, truncated)).any():
                members[ended], alive[ended] = -1, False
                if not resets_itself:
                    observations, _ = vector.reset(options={"reset_mask": ended})
    return Played(scores[:total].reshape(len(flock), -1), steps)
