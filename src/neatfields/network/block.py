"""Run a different network in each lane.

Relatives share most of their links, so a block runs the union of its networks' links, with weight
zero in the lanes that lack one. Adding zero changes nothing and each network's links keep their
order, so a lane computes exactly what its network computes alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import lane_array, lane_bits, load, spread, store, with_lane
from neatfields.compiled.memory import tail, wide
from neatfields.network.form import Networks


class Block(NamedTuple):
    union: Networks  # One network, whose numbers are lanes.
    kept: Networks  # The links that the other lanes need, while one lane changes hands.
    row_counts: NDArray[np.int64]  # (lanes,)

    @classmethod
    def empty(cls, networks: Networks, width: int) -> "Block":
        """A block with room for any `width` of the networks."""
        rows, links = networks.most_rows, width * int(networks.link_counts.max())
        union = networks._replace(
            first_row=np.zeros(2, np.int64),
            first_link=np.zeros(2 * rows + 1, np.uint32),
            biases=lane_array(rows, width),
            activations=lane_array(rows, width),
            sources=np.empty(links, np.uint32),
            weights=lane_array(links, width),
        )
        kept = union._replace(
            first_link=union.first_link.copy(),
            sources=union.sources.copy(),
            weights=lane_array(links, width),
        )
        return cls(union, kept, np.zeros(width, np.int64))


@kernel
def seat(block: Block, lane: int, networks: Networks, index: int) -> None:
    """Put network `index` in a lane, in place of the one that was there."""
    union, kept = block.union, block.kept
    first_row = networks.first_row[index]
    own_rows = block.row_counts[lane] = networks.first_row[index + 1] - first_row
    rows = 0
    for other in range(len(block.row_counts)):
        rows = max(rows, block.row_counts[other])
    _keep_other_lanes(union, kept, lane, rows)
    union.first_row[1] = rows

    for row in range(rows):
        bias = networks.biases[first_row + row] if row < own_rows else np.float32(0)
        code = networks.activations[first_row + row] if row < own_rows else np.float32(0)
        store(union.biases, row, with_lane(load(union.biases, row), lane, bias))
        store(union.activations, row, with_lane(load(union.activations, row), lane, code))

    size = 0
    for segment in range(2 * rows):
        old, end = wide(kept.first_link[segment]), kept.first_link[segment + 1]
        if segment < 2 * own_rows:
            bounds = tail(networks.first_link, 2 * first_row + segment)
            for link in range(bounds[0], bounds[1]):
                source, match = networks.sources[link], old
                while match < end and kept.sources[match] != source:
                    match += 1
                weights = spread(0.0, union.weights)
                if match < end:
                    size = _copy_links(kept, old, match, union, size)
                    weights, old = load(kept.weights, match), match + 1
                union.sources[size] = source
                store(union.weights, size, with_lane(weights, lane, networks.weights[link]))
                size += 1
        size = _copy_links(kept, old, end, union, size)
        union.first_link[segment + 1] = size


@kernel
def seat_copy(block: Block, lane: int, original: int) -> None:
    """Put another lane's network in this one too. Links that fall idle go at the next `seat`."""
    union = block.union
    block.row_counts[lane] = block.row_counts[original]
    for row in range(union.first_row[1]):
        union.biases[row].lanes[lane] = union.biases[row].lanes[original]
        union.activations[row].lanes[lane] = union.activations[row].lanes[original]
    for link in range(union.first_link[2 * union.first_row[1]]):
        union.weights[link].lanes[lane] = union.weights[link].lanes[original]


@inlined
def _keep_other_lanes(union: Networks, kept: Networks, lane: int, rows: int) -> None:
    size = 0
    for segment in range(2 * rows):
        if segment < 2 * union.first_row[1]:
            for link in range(union.first_link[segment], union.first_link[segment + 1]):
                weights = with_lane(load(union.weights, link), lane, 0.0)
                kept.sources[size] = union.sources[link]
                store(kept.weights, size, weights)
                size += lane_bits(weights != 0.0) != 0
        kept.first_link[segment + 1] = size


@inlined
def _copy_links(kept: Networks, first: int, end: int, union: Networks, size: int) -> int:
    while first < end:
        union.sources[size] = kept.sources[first]
        store(union.weights, size, load(kept.weights, first))
        first, size = first + 1, size + 1
    return size
