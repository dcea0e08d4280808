"""One network's settled outputs for many rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.hints import keep_rolled
from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import LaneArray, gather, lane_array, load, store
from neatfields.compiled.memory import tail
from neatfields.network.form import Networks, old_slot, state_segment
from neatfields.network.gauges import emit, scale_in
from neatfields.network.runtime import advance, read_out

_WIDTH = 32
# Python handles Ctrl-C only between kernel calls, so a call does about this many link updates.
_WORK_PER_CALL = 10**9


def predict(
    network: Networks, gauges: NDArray[Any], rows: NDArray[np.float32], steps: int
) -> NDArray[np.float32]:
    inputs = network.input_count
    outputs = np.empty((len(rows), network.output_count), np.float32)
    values = lane_array(3 * inputs + 2 * network.most_rows, _WIDTH)
    lowest, highest = values["lanes"][:inputs], values["lanes"][inputs : 2 * inputs]
    lowest[:], highest[:] = gauges["lowest"][:inputs, None], gauges["highest"][:inputs, None]
    places = np.empty(_WIDTH, np.int32)
    at_once = _WIDTH * (1 + _WORK_PER_CALL // (_WIDTH * steps * (len(network.sources) + 1)))
    for first in range(0, len(rows), at_once):
        _predict(
            network, gauges, rows[first : first + at_once], steps, values, places, outputs[first:]
        )
    gauges["lowest"][:inputs], gauges["highest"][:inputs] = lowest.min(axis=1), highest.max(axis=1)
    return outputs


@kernel
def _predict(
    network: Networks,
    gauges: NDArray[Any],
    rows: NDArray[np.float32],
    steps: int,
    values: LaneArray,
    places: NDArray[np.int32],
    outputs: NDArray[np.float32],
) -> None:
    """`values` holds the inputs' two extremes, the inputs, the outputs and the state."""
    lowest, highest = values, tail(values, network.input_count)
    inputs = tail(highest, network.input_count)
    results = tail(inputs, network.input_count)
    state = tail(results, network.output_count)
    steps = steps if _remembers(network) else 1
    for first in range(0, len(rows), _WIDTH):
        count = min(_WIDTH, len(rows) - first)
        for lane in range(_WIDTH):  # Spare lanes repeat the last row.
            places[lane] = min(lane, count - 1) * network.input_count
        for port in range(network.input_count):
            value = gather(tail(rows[first], port), places, load(inputs, port))
            store(lowest, port, min(load(lowest, port), value))
            store(highest, port, max(load(highest, port), value))
            store(inputs, port, scale_in(gauges[port], value))
        for slot in range(len(state)):
            store(state, slot, 0.0)
        for _ in range(steps):
            if not advance(network, 0, inputs, state):
                break
        read_out(network, 0, inputs, state, results)
        emit(gauges, network.output_count, results)
        for lane in range(count):
            answer = outputs[first + lane]
            for port in range(network.output_count):
                answer[port] = results[port].lanes[lane]
                keep_rolled()


@inlined
def _remembers(network: Networks) -> bool:
    """A network that reads no old value has settled after one step."""
    for row in range(network.first_row[0], network.first_row[1]):
        bounds = tail(network.first_link, state_segment(row))
        for link in range(bounds[0], bounds[1]):
            if network.sources[link] == old_slot(network.sources[link] >> 1):
                return True
    return False
