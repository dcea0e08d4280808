"""Run networks on inputs that are known in advance, with one episode in each lane."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import LaneArray, lane_array, load, store
from neatfields.compiled.memory import tail
from neatfields.network.form import Networks, new_slot, old_slot, state_segment
from neatfields.network.runtime import commit, drive, fire
from neatfields.network.strips import ROWS_WORTH_STRIPS, Strips

SETTLE_STEPS = 20

PHASE = np.dtype([("steps", np.int64), ("read", np.bool_)], align=True)

# A small network's step is one long chain of dependent instructions. Stepping a team of them in
# turn lets the processor overlap the chains.
_TEAM_ROWS = 24
_WIDTHS = (4, 8, 16, 24, 40)
_VALUES_IN_A_PART = 100_000
_STEPS_IN_A_PART = 1_000_000


class Phase(NamedTuple):
    """Inputs held for some steps, after which the outputs may be read."""

    inputs: NDArray[Any]  # (episodes, inputs)
    steps: int = SETTLE_STEPS
    read: bool = True


class Trials:
    """Episodes that start from zero state and go through the same phases."""

    def __init__(self, phases: Sequence[Phase], width: int | None = None) -> None:
        """Each `width` is compiled once. If unset, it follows the number of episodes."""
        self.phases = list(phases)
        self.episodes, input_count = phases[0].inputs.shape
        self.steps = self.episodes * sum(phase.steps for phase in phases)
        self._schedule = np.array([(phase.steps, phase.read) for phase in phases], PHASE)
        self._reads = sum(phase.read for phase in phases)
        self._width = width or next((one for one in _WIDTHS if self.episodes <= one), _WIDTHS[-1])
        self._blocks = -(-self.episodes // self._width)
        # Spare lanes repeat the last episode, so that they never delay a fixed point.
        episodes = np.minimum(np.arange(self._blocks * self._width), self.episodes - 1)
        inputs = np.stack([phase.inputs for phase in phases])[:, episodes]
        blocked = inputs.reshape(len(phases), self._blocks, self._width, input_count)
        self._stimuli = lane_array(inputs.size // self._width, self._width)
        self._stimuli["lanes"] = blocked.transpose(1, 0, 3, 2).reshape(-1, self._width)

    def responses(self, networks: Networks) -> NDArray[np.float32]:
        """The outputs that were read, as (networks, reads, outputs, episodes)."""
        rows = max(_TEAM_ROWS, networks.most_rows)
        if self.episodes == 1 and rows >= ROWS_WORTH_STRIPS:
            return np.stack(
                [self._in_strips(networks, one) for one in range(networks.network_count)]
            )
        scratch, moving = lane_array(3 * rows, self._width), np.empty((rows, 3), np.uint32)
        shape = networks.network_count, self._reads, networks.output_count
        outputs = np.empty((*shape, self._blocks * self._width), np.float32)
        lanes = outputs.view(scratch.dtype)
        _respond(networks, self._schedule, self._stimuli, scratch, moving, lanes)
        return outputs[..., : self.episodes]

    def _in_strips(self, networks: Networks, index: int) -> NDArray[np.float32]:
        strips = Strips.of(networks, index)
        outputs = [strips.hold(phase.inputs[0], phase.steps) for phase in self.phases]
        return np.array(outputs)[self._schedule["read"], :, None]

    def responses_in_parts(
        self, networks: Networks, stopping: Callable[[], bool]
    ) -> Iterator[NDArray[np.float32]]:
        """`responses` for a few networks at a time, so that they stay in the processor's cache."""
        values = self._reads * networks.output_count * self.episodes
        size = max(1, min(_VALUES_IN_A_PART // values, _STEPS_IN_A_PART // self.steps))
        for first in range(0, networks.network_count, size):
            yield self.responses(networks.some(first, first + size))
            if stopping():
                return


@kernel
def _respond(
    networks: Networks,
    schedule: NDArray[Any],
    stimuli: LaneArray,
    scratch: LaneArray,
    moving: NDArray[np.uint32],
    outputs: LaneArray,
) -> None:
    first_row, count = networks.first_row, len(networks.first_row) - 1
    first = 0
    while first < count:
        end = first + 1
        while end < count and first_row[end + 1] - first_row[first] <= _TEAM_ROWS:
            end += 1
        slots = _state_of(networks, first, end)
        for block in range(outputs.shape[3]):
            for slot in range(slots):
                store(scratch, slot, 0.0)
            read = 0
            for phase in range(len(schedule)):
                inputs = tail(stimuli, (block * len(schedule) + phase) * networks.input_count)
                drives = tail(scratch, slots)
                size = _first_step(networks, first, end, inputs, scratch, drives, moving)
                for _ in range(1, schedule[phase].steps):
                    # From a fixed point every further step would give the same values.
                    if not _later_step(networks, scratch, drives, moving, size):
                        break
                if schedule[phase].read:
                    for index in range(first, end):
                        state = tail(scratch, _state_of(networks, first, index))
                        for output in range(networks.output_count):
                            row = first_row[index] + output
                            value = fire(networks, row, state, drive(networks, row, inputs))
                            store(outputs[index, read, output], block, value)
                    read += 1
        first = end


@inlined
def _state_of(networks: Networks, first: int, index: int) -> int:
    """Where a member's state starts, in that of the team that begins with `first`."""
    rows: int = load(networks.first_row, index) - load(networks.first_row, first)
    return old_slot(rows - (index - first) * networks.output_count)


@inlined
def _first_step(
    networks: Networks,
    first: int,
    end: int,
    inputs: LaneArray,
    team_state: LaneArray,
    drives: LaneArray,
    moving: NDArray[np.uint32],
) -> int:
    """Step a team under new inputs, and list the neurons that can still change under them.

    For each, `drives` gets its drive, and `moving` its row, its network's state and its own slot.
    """
    size = 0
    for index in range(first, end):
        first_neuron = networks.first_row[index] + networks.output_count
        neuron_count = networks.first_row[index + 1] - first_neuron
        start = _state_of(networks, first, index)
        state = tail(team_state, start)
        for neuron in range(neuron_count):
            row = first_neuron + neuron
            driven = drive(networks, row, inputs)
            store(state, new_slot(neuron), fire(networks, row, state, driven))
            store(drives, size, driven)
            moving[size, 0], moving[size, 1], moving[size, 2] = row, start, start + old_slot(neuron)
            bounds = tail(networks.first_link, state_segment(row))
            size += bounds[1] > bounds[0]
        commit(state, neuron_count)
    return size


@inlined
def _later_step(
    networks: Networks, state: LaneArray, drives: LaneArray, moving: NDArray[np.uint32], size: int
) -> bool:
    """Returns whether any value changed."""
    for item in range(size):
        value = fire(networks, moving[item, 0], tail(state, moving[item, 1]), load(drives, item))
        store(tail(state, moving[item, 2]), new_slot(0), value)
    changed = False
    for item in range(size):
        changed |= commit(tail(state, moving[item, 2]), 1)
    return changed
