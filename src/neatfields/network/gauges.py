"""Where users' values meet a network: scaling on the way in and out, and a note of their range."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.hints import keep_rolled
from neatfields.compiled.jit import Record, bound, inlined, kernel
from neatfields.compiled.lanes import SINGLE, LaneArray, Lanes, load, store
from neatfields.compiled.memory import stash, tail, unstasher
from neatfields.network import runtime
from neatfields.network.form import Networks
from neatfields.shapes import Interface

# One for each input, then one for each output. The range is that of the inputs as they were given.
GAUGE = np.dtype([(name, np.float32) for name in ("offset", "scale", "lowest", "highest")])
_UNTOUCHED = np.array([(0, 1, np.inf, -np.inf)], GAUGE)

_STASH_BYTES = 512  # Eight arrays of 56 bytes, and two counts.
_unstash = unstasher((Networks.with_room(0, 0, 0, 0, 0), _UNTOUCHED, np.zeros(0, SINGLE)))


def gauges_for(interface: Interface, watching: bool = False) -> NDArray[Any]:
    """None at all if there is nothing to scale and nobody is `watching` the inputs' range."""
    if not (watching or interface.input_scaling or interface.output_scaling):
        return np.empty(0, GAUGE)
    inputs = interface.inputs.size
    gauges = _UNTOUCHED.repeat(inputs + interface.outputs.size)
    sides = (gauges[:inputs], interface.input_scaling), (gauges[inputs:], interface.output_scaling)
    for side, scaling in sides:
        if scaling:
            side["offset"], side["scale"] = scaling.offsets, scaling.scales
    return gauges


@inlined
def scale_in(gauge: Record, value: Lanes) -> Lanes:
    return (value - gauge.offset) / gauge.scale


@inlined
def scale_out(gauge: Record, value: Lanes) -> Lanes:
    return value * gauge.scale + gauge.offset


@inlined
def admit(gauges: NDArray[Any], count: int, values: LaneArray) -> None:
    for port in range(count if len(gauges) else 0):
        gauge, value = gauges[port], values[port].lanes[0]
        # Seldom true, and so cheaper than always writing both.
        if not gauge.lowest <= value <= gauge.highest:
            gauge.lowest, gauge.highest = min(gauge.lowest, value), max(gauge.highest, value)
        store(values, port, scale_in(gauge, load(values, port)))
        keep_rolled()


@inlined
def emit(gauges: NDArray[Any], count: int, values: LaneArray) -> None:
    for port in range(count if len(gauges) else 0):
        store(values, port, scale_out(tail(gauges, len(gauges) - count)[port], load(values, port)))
        keep_rolled()


def single_step(network: Networks, gauges: NDArray[Any], values: LaneArray) -> Callable[[], bool]:
    """A function that takes one step, and returns False instead if an input is not finite.

    `values` holds the inputs, the outputs and the state. Python takes longer to hand over all these
    arrays than a small network does to step, so that is done only once.
    """
    _prepare(room := np.empty(_STASH_BYTES, np.uint8), network, gauges, values)
    step = bound(_step_one, room)
    step.__dict__["kept_alive"] = network, gauges, values
    return step


@kernel
def _prepare(
    room: NDArray[np.uint8], network: Networks, gauges: NDArray[Any], values: LaneArray
) -> None:
    stash(room, (network, gauges, values))


@kernel
def _step_one(room: NDArray[np.uint8]) -> bool:
    network, gauges, values = _unstash(room)
    for port in range(network.input_count):
        if not abs(values[port].lanes[0]) < np.inf:
            return False
    outputs = tail(values, network.input_count)
    admit(gauges, network.input_count, values)
    runtime.step(network, 0, values, tail(outputs, network.output_count), outputs)
    emit(gauges, network.output_count, outputs)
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
    # In short loops, the processor overlaps the work on several networks.
    for row in range(len(members)):
        if members[row] >= 0:
            admit(gauges, networks.input_count, inputs[row])
    for row in range(len(members)):
        if members[row] >= 0:
            runtime.advance(networks, members[row], inputs[row], tail(state, starts[row]))
    for row in range(len(members)):
        if members[row] >= 0:
            own_state = tail(state, starts[row])
            runtime.read_out(networks, members[row], inputs[row], own_state, outputs[row])
            emit(gauges, networks.output_count, outputs[row])
