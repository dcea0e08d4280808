"""Developed networks, as sparse rows in flat arrays.

A row is one output or one neuron; a network's outputs come first. Its value is

    activation(bias + sum of weight * input + sum of weight * state)

added in exactly that order, link by link. So each row has two segments of links: one whose sources
are inputs, and one whose sources are slots of the state. Neuron `n` has two slots: `2n` holds its
value of the step before, and `2n + 1` its value of this step. A step computes the neurons in order
and then the outputs, so a neuron may read the new value of earlier neurons only. Outputs read new
values, and nothing reads an output.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.memory import tail

LINK = np.dtype([("segment", np.uint32), ("source", np.int32), ("weight", np.float32)])
BIAS = -1  # As the source of a LINK, adds the weight to the row's bias.


class Networks(NamedTuple):
    """Any number of networks with the same inputs and outputs."""

    input_count: int
    output_count: int
    first_row: NDArray[np.int64]  # (networks + 1,)
    first_link: NDArray[np.uint32]  # (2 * rows + 1,): where each segment starts
    biases: NDArray[Any]  # (rows,)
    activations: NDArray[Any]  # (rows,): codes as floats, so that they can fill lanes too
    sources: NDArray[np.uint32]  # (links,)
    weights: NDArray[Any]  # (links,)

    @classmethod
    def with_room(cls, inputs: int, outputs: int, count: int, rows: int, links: int) -> "Networks":
        """Space for `count` networks, which `add_network` fills in order."""
        return cls(
            inputs,
            outputs,
            np.zeros(count + 1, np.int64),
            np.zeros(2 * rows + 1, np.uint32),
            np.zeros(rows, np.float32),
            np.zeros(rows, np.float32),
            np.empty(links, np.uint32),
            np.empty(links, np.float32),
        )

    def some(self, first: int, end: int) -> "Networks":
        """A view of the networks from `first` to `end`."""
        if first == 0 and end >= len(self.first_row) - 1:
            return self
        return Networks(
            self.input_count, self.output_count, self.first_row[first : end + 1], *self[3:]
        )

    def compact(self) -> "Networks":
        """The same networks without the rest of the arrays that they are a view of."""
        first, end = self.first_row[0], self.first_row[-1]
        bounds = self.first_link[2 * first : 2 * end + 1]
        rows, links = slice(first, end), slice(bounds[0], bounds[-1])
        return Networks(
            self.input_count,
            self.output_count,
            self.first_row - first,
            bounds - bounds[0],
            self.biases[rows],
            self.activations[rows],
            self.sources[links],
            self.weights[links],
        )

    @property
    def network_count(self) -> int:
        return len(self.first_row) - 1

    @property
    def most_rows(self) -> int:
        return _widest_gap(self.first_row)

    @property
    def link_counts(self) -> NDArray[np.uint32]:
        ends = self.first_link[2 * self.first_row]
        return ends[1:] - ends[:-1]


@kernel
def _widest_gap(bounds: NDArray[np.int64]) -> int:
    widest = 0
    for index in range(1, len(bounds)):
        widest = max(widest, bounds[index] - bounds[index - 1])
    return widest


@inlined
def input_segment(row: int) -> int:
    return 2 * row


@inlined
def state_segment(row: int) -> int:
    return 2 * row + 1


@inlined
def old_slot(neuron: int) -> int:
    return 2 * neuron


@inlined
def new_slot(neuron: int) -> int:
    return 2 * neuron + 1


@inlined
def add_link(links: NDArray[Any], count: int, segment: int, source: int, weight: float) -> int:
    """Note a link after the first `count` of a LINK array. Returns the new count."""
    link = tail(links, count)[0]
    link.segment, link.source, link.weight = segment, source, weight
    return count + 1


@inlined
def add_network(
    networks: Networks, index: int, row_count: int, links: NDArray[Any], link_count: int
) -> None:
    """Sort links into the segments of network `index`. Within a segment they keep their order."""
    first_row = networks.first_row[index]
    networks.first_row[index + 1] = first_row + row_count
    ends = tail(networks.first_link, 2 * first_row + 1)
    for link in range(link_count):
        ends[links[link].segment] += links[link].source != BIAS
    place = np.int64(networks.first_link[2 * first_row])
    for segment in range(2 * row_count):
        size = ends[segment]
        ends[segment] = place
        place += size
    for number in range(link_count):
        link = links[number]
        segment, source, weight = link.segment, link.source, link.weight
        if source == BIAS:
            tail(networks.biases, first_row)[segment >> 1] += weight
        else:
            slot = ends[segment]
            networks.sources[slot], networks.weights[slot], ends[segment] = source, weight, slot + 1
