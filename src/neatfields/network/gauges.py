"""Where users' values meet a network: scaling on the way in and out, and a note of their range."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.lanes import LaneArray
from neatfields.compiled.memory import tail
from neatfields.network import runtime
from neatfields.network.form import Networks
from neatfields.shapes import Interface

# One for each input, then one for each output. The range is that of the inputs as they were given.
GAUGE = np.dtype([(name, np.float32) for name in ("offset", "scale", "lowest", "highest")])


def gauges_for(interface: Interface) -> NDArray[Any]:
    gauges = np.empty(interface.inputs.size + interface.outputs.size, GAUGE)
    gauges[:] = 0, 1, np.inf, -np.inf
    parts = np.split(gauges, [interface.inputs.size])
    for part, scaling in zip(
        parts, (interface.input_scaling, interface.output_scaling), strict=True
    ):
        if scaling:
            part["offset"], part["scale"] = scaling.offsets, scaling.scales
    return gauges


@inlined
def _admit(gauges: NDArray[Any], count: int, values: LaneArray) -> None:
    for port in range(count):
        gauge, value = gauges[port], values[port].lanes[0]
        gauge.lowest, gauge.highest = min(gauge.lowest, value), max(gauge.highest, value)
        values[port].lanes[0] = (value - gauge.offset) / gauge.scale


@inlined
def _emit(gauges: NDArray[Any], count: int, values: LaneArray) -> None:
    for port in range(count):
        gauge = gauges[len(gauges) - count + port]
        values[port].lanes[0] = values[port].lanes[0] * gauge.scale + gauge.offset


@kernel
def admit_rows(gauges: NDArray[Any], rows: LaneArray) -> None:
    for row in range(len(rows)):
        _admit(gauges, rows.shape[1], rows[row])


@kernel
def emit_rows(gauges: NDArray[Any], rows: LaneArray) -> None:
    for row in range(len(rows)):
        _emit(gauges, rows.shape[1], rows[row])


@kernel
def step_one(network: Networks, gauges: NDArray[Any], values: LaneArray) -> bool:
    """`values` holds the inputs, the outputs and the state. Refuses inputs that are not finite."""
    for port in range(network.input_count):
        if not abs(values[port].lanes[0]) < np.inf:
            return False
    outputs = tail(values, network.input_count)
    _admit(gauges, network.input_count, values)
    runtime.step(network, 0, values, tail(outputs, network.output_count), outputs)
    _emit(gauges, network.output_count, outputs)
    return True


@kernel
def step_many(
    networks: Networks,
    gauges: NDArray[Any],
    members: NDArray[np.int64],
    starts: NDArray[np.int64],
    state: LaneArray,
    inputs: LaneArray,
    outputs: LaneArray,
) -> None:
    """Each row steps the network that `members` names, unless that is negative."""
    for row in range(len(members)):
        if members[row] >= 0:
            _admit(gauges, networks.input_count, inputs[row])
            runtime.step(
                networks, members[row], inputs[row], tail(state, starts[row]), outputs[row]
            )
            _emit(gauges, networks.output_count, outputs[row])
