"""Run one large network on one episode, with neighbouring rows in the lanes.

A strip is up to 16 consecutive rows. In a field they read consecutive sources, so one vector load
serves a link of each. Where they do not, the sources are gathered one by one. Every row still adds
its links in order, so the values are exactly those of the plain runtime.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.hints import keep_rolled
from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import (
    LaneArray,
    Lanes,
    fma,
    gather,
    lane_array,
    lane_bits,
    load,
    load_run,
    store,
    store_run,
)
from neatfields.compiled.memory import tail, wide
from neatfields.network.activations import activate
from neatfields.network.form import Networks, input_segment, state_segment

ROWS_WORTH_STRIPS = 64

_WIDTH = 16


class _Places(NamedTuple):
    """Where each kind of value starts. Gaps between them take the overhang of a vector."""

    inputs: int
    old: int
    new: int
    outputs: int
    end: int


class Strips(NamedTuple):
    places: _Places
    values: NDArray[np.float32]
    first_row: NDArray[np.int64]  # (strips + 1,): counting the neurons first, then the outputs
    first_entry: NDArray[np.int64]  # (2 * strips + 1,): an input and a state segment each
    biases: LaneArray
    activations: LaneArray
    drives: LaneArray
    weights: LaneArray  # (entries,)
    sources: NDArray[np.int32]  # (entries,): the first of a run, or below 0 a place in `gathered`
    gathered: NDArray[np.int32]

    @classmethod
    def of(cls, networks: Networks, index: int) -> "Strips":
        network = networks.some(index, index + 1)
        rows, outputs = network.most_rows, network.output_count
        sizes = [0, network.input_count, rows - outputs, rows - outputs, outputs]
        places = _Places(*(np.cumsum(sizes) + _WIDTH * np.arange(1, 6)).tolist())
        first_row, first_entry = np.zeros(rows + 1, np.int64), np.zeros(2 * rows + 1, np.int64)
        count = _cut(network, first_row, first_entry)
        entries = first_entry[2 * count]
        strips = cls(
            places,
            np.zeros(places.end, np.float32),
            first_row[: count + 1],
            first_entry,
            lane_array(count, _WIDTH),
            lane_array(count, _WIDTH),
            lane_array(count, _WIDTH),
            lane_array(entries, _WIDTH),
            np.empty(entries, np.int32),
            np.empty(entries * _WIDTH, np.int32),
        )
        _fill(network, strips, np.empty((2, _WIDTH), np.int64))
        return strips

    def hold(self, inputs: NDArray[np.float32], steps: int) -> NDArray[np.float32]:
        """Take some steps under constant inputs, and return the outputs."""
        self.values[self.places.inputs : self.places.old - _WIDTH] = inputs
        _hold(self, steps)
        return self.values[self.places.outputs : self.places.end - _WIDTH].copy()

    def reset(self) -> None:
        self.values.fill(0)


@inlined
def _row(network: Networks, place: int) -> int:
    neurons = network.first_row[1] - network.first_row[0] - network.output_count
    row: int = network.first_row[0] + (
        place + network.output_count if place < neurons else place - neurons
    )
    return row


@kernel
def _cut(network: Networks, first_row: NDArray[np.int64], first_entry: NDArray[np.int64]) -> int:
    """A strip ends before the outputs, and before a row that needs a new value from within it."""
    rows = network.first_row[1] - network.first_row[0]
    neurons = rows - network.output_count
    count = place = 0
    while place < rows:
        first, input_entries, state_entries = place, 0, 0
        end = min(first + _WIDTH, neurons if first < neurons else rows)
        while place < end:
            bounds = tail(network.first_link, input_segment(_row(network, place)))
            waits = False
            for link in range(bounds[1], bounds[2] if place < neurons else bounds[1]):
                waits |= (network.sources[link] & 1 == 1) & (network.sources[link] >> 1 >= first)
            if waits:
                break
            input_entries = max(input_entries, wide(bounds[1]) - bounds[0])
            state_entries = max(state_entries, wide(bounds[2]) - bounds[1])
            place += 1
        first_entry[2 * count + 1] = first_entry[2 * count] + input_entries
        first_entry[2 * count + 2] = first_entry[2 * count + 1] + state_entries
        count += 1
        first_row[count] = place
    return count


@inlined
def _place(network: Networks, places: _Places, from_state: int, link: int) -> int:
    source = wide(load(network.sources, link))
    place: int = (
        (places.new if source & 1 else places.old) + (source >> 1)
        if from_state
        else places.inputs + source
    )
    return place


@kernel
def _fill(network: Networks, strips: Strips, cursors: NDArray[np.int64]) -> None:
    """A row with links to spare, as at a field's border, sits out the runs that it is not in."""
    links, ends, gathered = cursors[0], cursors[1], 0
    for segment in range(2 * (len(strips.first_row) - 1)):
        strip, from_state = segment // 2, segment % 2
        first_row = _row(network, strips.first_row[strip])
        lanes, longest = strips.first_row[strip + 1] - strips.first_row[strip], 0
        for lane in range(lanes):
            strips.biases[strip].lanes[lane] = network.biases[first_row + lane]
            strips.activations[strip].lanes[lane] = network.activations[first_row + lane]
            bounds = tail(network.first_link, input_segment(first_row + lane) + from_state)
            links[lane], ends[lane] = bounds[0], bounds[1]
            if ends[lane] - links[lane] > ends[longest] - links[longest]:
                longest = lane
        for entry in range(strips.first_entry[segment], strips.first_entry[segment + 1]):
            left, weights = ends[longest] - links[longest], strips.weights[entry].lanes
            start = _place(network, strips.places, from_state, links[longest]) - longest
            strips.sources[entry], taken, is_run = start, 0, True
            for lane in range(lanes):
                link = load(links, lane)
                if (
                    link < load(ends, lane)
                    and _place(network, strips.places, from_state, link) == start + lane
                ):
                    weights[lane], links[lane] = load(network.weights, link), link + 1
                    taken |= 1 << lane
                elif ends[lane] - link == left:
                    is_run = False
            if is_run:
                continue
            strips.sources[entry] = -1 - gathered
            for lane in range(_WIDTH):
                strips.gathered[gathered] = start + lane
                if lane < lanes and not taken >> lane & 1 and links[lane] < ends[lane]:
                    strips.gathered[gathered] = _place(
                        network, strips.places, from_state, links[lane]
                    )
                    weights[lane] = network.weights[links[lane]]
                    links[lane] += 1
                gathered += 1


@inlined
def _add_segment(strips: Strips, segment: int, total: Lanes) -> Lanes:
    for entry in range(load(strips.first_entry, segment), load(strips.first_entry, segment + 1)):
        source = load(strips.sources, entry)
        if source >= 0:
            values = load_run(strips.values, source, total)
        else:
            values = gather(strips.values, tail(strips.gathered, -1 - source), total)
        total = fma(load(strips.weights, entry), values, total)
        keep_rolled()
    return total


@inlined
def _fire(strips: Strips, first: int, end: int, place: int) -> None:
    """A short strip writes over the start of the next, which is computed after it."""
    for strip in range(first, end):
        total = _add_segment(strips, state_segment(strip), load(strips.drives, strip))
        value = activate(load(strips.activations, strip), total)
        store_run(strips.values, place + load(strips.first_row, strip), value)


@kernel
def _hold(strips: Strips, steps: int) -> None:
    places, count, like = strips.places, len(strips.first_row) - 1, load(strips.biases, 0)
    neurons, neuron_strips = places.new - places.old - _WIDTH, 0
    for strip in range(count):
        driven = _add_segment(strips, input_segment(strip), load(strips.biases, strip))
        store(strips.drives, strip, driven)
        neuron_strips += strips.first_row[strip] < neurons
    for _ in range(steps):
        _fire(strips, 0, neuron_strips, places.new)
        changed = 0
        for neuron in range(0, neurons, _WIDTH):
            value = load_run(strips.values, places.new + neuron, like)
            changed |= lane_bits(value != load_run(strips.values, places.old + neuron, like))
            store_run(strips.values, places.old + neuron, value)
        if changed == 0:
            break
    _fire(strips, neuron_strips, count, places.outputs - neurons)
