"""One network's settled outputs for many rows."""

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.compiled.lanes import LaneArray, lane_array, store
from neatfields.compiled.memory import tail
from neatfields.network.form import Networks, old_slot, state_segment
from neatfields.network.runtime import step

_WIDTH = 32
# Python handles Ctrl-C only between kernel calls, so a call does about this many link updates.
_WORK_PER_CALL = 10**9


def predict(network: Networks, rows: NDArray[np.float32], steps: int) -> NDArray[np.float32]:
    outputs = np.empty((len(rows), network.output_count), np.float32)
    values = lane_array(network.input_count + 2 * network.most_rows, _WIDTH)
    at_once = _WIDTH * (1 + _WORK_PER_CALL // (_WIDTH * steps * (len(network.sources) + 1)))
    for first in range(0, len(rows), at_once):
        _predict(network, rows[first : first + at_once], steps, values, outputs[first:])
    return outputs


@kernel
def _predict(
    network: Networks,
    rows: NDArray[np.float32],
    steps: int,
    values: LaneArray,
    outputs: NDArray[np.float32],
) -> None:
    results = tail(values, network.input_count)
    state = tail(results, network.output_count)
    # A network that reads no old value has settled after one step.
    remembers = False
    for row in range(network.first_row[0], network.first_row[1]):
        bounds = tail(network.first_link, state_segment(row))
        for link in range(bounds[0], bounds[1]):
            remembers |= network.sources[link] == old_slot(network.sources[link] >> 1)
    for first in range(0, len(rows), _WIDTH):
        count = min(_WIDTH, len(rows) - first)
        for lane in range(count):
            for port in range(network.input_count):
                values[port].lanes[lane] = rows[first + lane, port]
        for slot in range(len(state)):
            store(state, slot, 0.0)
        for _ in range(steps if remembers else 1):
            if not step(network, 0, values, state, results):
                break
        for lane in range(count):
            for port in range(network.output_count):
                outputs[first + lane, port] = results[port].lanes[lane]
