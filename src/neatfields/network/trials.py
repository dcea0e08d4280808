"""Run networks on inputs that are known in advance, with one episode in each lane."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.hints import keep_apart
from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import LaneArray, lane_array, lane_bits, lane_scratch, load, store
from neatfields.compiled.memory import scratch, tail, wide
from neatfields.network.activations import activate
from neatfields.network.form import Networks, new_slot, old_slot, state_segment
from neatfields.network.runtime import add_links, commit, drive, fire
from neatfields.network.strips import ROWS_WORTH_STRIPS, Strips

SETTLE_STEPS = 20

PHASE = np.dtype([("steps", np.int64), ("read", np.bool_)], align=True)
# A neuron that can still change: its links, where its network's state starts, and its own old slot.
_MOVER = np.dtype([*((name, "u4") for name in ("first", "end", "state", "slot")), ("code", "f4")])

# A small network's step is one long chain of dependent instructions. Stepping a team of them in
# turn lets the processor overlap the chains.
_TEAM_ROWS = 24
_BLOCK_COSTS = {4: 9, 8: 10, 16: 15, 32: 24}  # Relative times of a step, by width.
_SECOND_WIDTH_COST = 1.1  # It must save enough to be worth compiling.
_VALUES_IN_A_PART = 100_000
_STEPS_IN_A_PART = 1_000_000


class Phase(NamedTuple):
    """Inputs held for some steps, after which the outputs may be read."""

    inputs: NDArray[Any]  # (episodes, inputs)
    steps: int = SETTLE_STEPS
    read: bool = True


class _Batch(NamedTuple):
    """The blocks of episodes that have one width."""

    width: int
    first_block: int
    end_block: int
    stimuli: LaneArray  # By block, then phase, then input.

    @classmethod
    def of(cls, inputs: NDArray[Any], width: int, first: int, end: int) -> "_Batch":
        """The episodes from `first` to `end` of (phases, episodes, inputs)."""
        blocked = inputs[:, first:end].reshape(len(inputs), -1, width, inputs.shape[2])
        stimuli = lane_array(blocked.size // width, width)
        stimuli["lanes"] = blocked.transpose(1, 0, 3, 2).reshape(-1, width)
        return cls(width, first // width, end // width, stimuli)


class Trials:
    """Episodes that start from zero state and go through the same phases."""

    def __init__(self, phases: Sequence[Phase], width: int | None = None) -> None:
        """Each `width` is compiled once. If unset, it follows the number of episodes."""
        self.phases = list(phases)
        self.episodes = len(phases[0].inputs)
        self.steps = self.episodes * sum(phase.steps for phase in phases)
        self._schedule = np.array([(phase.steps, phase.read) for phase in phases], PHASE)
        self._reads = sum(phase.read for phase in phases)
        widest, last = (width, width) if width else _widths_for(self.episodes)
        self._lanes = -(-self.episodes // widest) * widest
        # Spare lanes repeat the last episode, so that they never delay a fixed point.
        episodes = np.minimum(np.arange(self._lanes), self.episodes - 1)
        inputs = np.stack([phase.inputs for phase in phases])[:, episodes]
        cut = self._lanes if last == widest else self._lanes - widest
        self._batches = [_Batch.of(inputs, widest, 0, cut)]
        if last < widest:
            self._batches.append(_Batch.of(inputs, last, cut, cut + last))

    def responses(self, networks: Networks) -> NDArray[np.float32]:
        """The outputs that were read, as (networks, reads, outputs, episodes)."""
        rows = max(_TEAM_ROWS, networks.most_rows)
        if self.episodes == 1 and rows >= ROWS_WORTH_STRIPS:
            return np.stack(
                [self._in_strips(networks, one) for one in range(networks.network_count)]
            )
        moving = scratch(_MOVER, rows)
        shape = networks.network_count, self._reads, networks.output_count, self._lanes
        outputs = np.empty(shape, np.float32)
        for width, first, end, stimuli in self._batches:
            values, lanes = lane_scratch(3 * rows, width), outputs.view(stimuli.dtype)
            _respond(networks, self._schedule, first, end, stimuli, values, moving, lanes)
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


def _widths_for(episodes: int) -> tuple[int, int]:
    """That of the blocks, and that of the last. Wider lanes cost less, unless many are spare."""
    costs: dict[tuple[int, int], float] = {}
    for width, cost in _BLOCK_COSTS.items():
        full, rest = divmod(episodes - 1, width)
        costs[width, width] = (full + 1) * cost
        if full:
            last = min(narrow for narrow in _BLOCK_COSTS if narrow > rest)
            costs.setdefault((width, last), (full * cost + _BLOCK_COSTS[last]) * _SECOND_WIDTH_COST)
    return min(costs, key=costs.__getitem__)


@kernel
def _respond(
    networks: Networks,
    schedule: NDArray[Any],
    first_block: int,
    end_block: int,
    stimuli: LaneArray,
    values: LaneArray,
    moving: NDArray[Any],
    outputs: LaneArray,
) -> None:
    first_row, count = networks.first_row, len(networks.first_row) - 1
    first = 0
    while first < count:
        end = first + 1
        while end < count and first_row[end + 1] - first_row[first] <= _TEAM_ROWS:
            end += 1
        slots = _state_of(networks, first, end)
        for block in range(end_block - first_block):
            for slot in range(slots):
                store(values, slot, 0.0)
            read = 0
            for phase in range(len(schedule)):
                inputs = tail(stimuli, (block * len(schedule) + phase) * networks.input_count)
                drives = tail(values, slots)
                size = _first_step(networks, first, end, inputs, values, drives, moving)
                if schedule[phase].steps > 1:
                    _hold(networks, values, drives, moving, size, schedule[phase].steps - 1)
                if schedule[phase].read:
                    for index in range(first, end):
                        state = tail(values, _state_of(networks, first, index))
                        for output in range(networks.output_count):
                            row = first_row[index] + output
                            value = fire(networks, row, state, drive(networks, row, inputs))
                            store(outputs[index, read, output], first_block + block, value)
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
    moving: NDArray[Any],
) -> int:
    """Step a team under new inputs, and list the neurons that can still change under them."""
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
            mover = moving[size]
            bounds = tail(networks.first_link, state_segment(row))
            mover.first, mover.end, mover.code = bounds[0], bounds[1], networks.activations[row]
            mover.state, mover.slot = start, start + old_slot(neuron)
            size += bounds[1] > bounds[0]
        commit(state, neuron_count)
    return size


@kernel
def _hold(
    networks: Networks,
    state: LaneArray,
    drives: LaneArray,
    moving: NDArray[Any],
    size: int,
    steps: int,
) -> None:
    """Take more steps, or stop once the state is what it was two steps ago, and so only repeats.

    The two slots of a neuron take turns to be the old one, which saves copying.
    """
    keep_apart()
    swap, changed = 0, 1
    while steps > 0 and changed:
        changed = 0
        for item in range(size):
            mover = moving[item]
            own, slot, driven = (
                tail(state, mover.state),
                wide(mover.slot) + 1 - swap,
                load(drives, item),
            )
            value = activate(
                mover.code, add_links(networks, mover.first, mover.end, own, driven, swap)
            )
            if not changed:
                changed = lane_bits(value != load(state, slot))
            store(state, slot, value)
        swap, steps = swap ^ 1, steps - 1
    final = (swap ^ steps) & 1
    for item in range(size):
        slot = wide(moving[item].slot)
        store(state, slot + 1 - final, load(state, slot + final))
