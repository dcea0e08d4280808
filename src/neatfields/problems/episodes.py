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
    total, size = len(flock) * len(seeds), 2 * flock.developed.most_rows
    scores, waiting, steps = [0.0] * total, iter(range(total)), 0
    # One entry of each for every environment that is still in play.
    playing = list(environments[:total])
    jobs, deadlines, observations = [0] * len(playing), [0] * len(playing), [None] * len(playing)
    members, starts = np.zeros(len(playing), np.int64), size * np.arange(len(playing))
    state = np.zeros(len(playing) * size, np.float32)
    lanes = state.view(SINGLE)

    clock, ended = 0, list(range(len(playing)))
    while True:
        spent = []
        for row in ended:
            if (job := next(waiting, None)) is None:
                spent.append(row)
                continue
            jobs[row], members[row], deadlines[row] = job, job // len(seeds), clock + limit
            state[starts[row] : starts[row] + size] = 0
            observations[row], _ = playing[row].reset(seed=seeds[job % len(seeds)])
        if spent:
            for row in reversed(spent):
                del playing[row], jobs[row], deadlines[row], observations[row]
            members, starts = np.delete(members, spent), np.delete(starts, spent)
        if not playing:
            return Played(np.array(scores).reshape(len(flock), -1), steps)

        outputs = flock.step_rows(members, starts, lanes, codec.inputs_of_each(observations))
        clock, steps, ended = clock + 1, steps + len(playing), []
        for row, action in enumerate(codec.actions_for_each(outputs)):
            observations[row], reward, terminated, truncated, _ = playing[row].step(action)
            scores[jobs[row]] += float(reward)
            if terminated or truncated or deadlines[row] == clock:
                ended.append(row)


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
            returns += np.where(alive, rewards, 0)
            steps += int(playing)
            ended = np.logical_or(terminated, truncated)
            alive &= ~ended
            np.putmask(members, ended, -1)
            if not resets_itself and ended.any():
                observations, _ = vector.reset(options={"reset_mask": ended})
    return Played(scores[:total].reshape(len(flock), -1), steps)
