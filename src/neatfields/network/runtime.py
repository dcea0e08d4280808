"""One time step of a network. Every way to run networks is a loop around these kernels.

Inputs and state are arrays of lanes. The weights are plain numbers when all lanes run the same
network, and lanes when each runs its own.
"""

from neatfields.compiled.hints import keep_rolled
from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import LaneArray, Lanes, fma, lane_bits, load, spread, store
from neatfields.network.activations import activate
from neatfields.network.form import Networks, input_segment, new_slot, old_slot, state_segment


@inlined
def add_links(
    networks: Networks, link: int, end: int, values: LaneArray, total: Lanes, swap: int
) -> Lanes:
    """With a `swap` of 1, each neuron's two slots have changed roles."""
    while link < end:
        source = load(values, load(networks.sources, link) ^ swap)
        total = fma(load(networks.weights, link), source, total)
        link += 1
        keep_rolled()
    return total


@inlined
def _add_segment(networks: Networks, segment: int, values: LaneArray, total: Lanes) -> Lanes:
    first, end = load(networks.first_link, segment), load(networks.first_link, segment + 1)
    return add_links(networks, first, end, values, total, 0)


@inlined
def drive(networks: Networks, row: int, inputs: LaneArray) -> Lanes:
    """The part of a row's sum that stays the same for as long as the inputs do."""
    bias = spread(load(networks.biases, row), inputs)
    return _add_segment(networks, input_segment(row), inputs, bias)


@inlined
def fire(networks: Networks, row: int, state: LaneArray, driven: Lanes) -> Lanes:
    """A row's value, given its `drive`."""
    total = _add_segment(networks, state_segment(row), state, driven)
    return activate(load(networks.activations, row), total)


@inlined
def commit(state: LaneArray, neuron_count: int) -> bool:
    """Make the new values the old ones. Returns whether any changed."""
    changed = 0
    for neuron in range(neuron_count):
        value = load(state, new_slot(neuron))
        changed |= lane_bits(value != load(state, old_slot(neuron)))
        store(state, old_slot(neuron), value)
        keep_rolled()
    return changed != 0


@inlined
def advance(networks: Networks, index: int, inputs: LaneArray, state: LaneArray) -> bool:
    """Step the neurons of network `index`. Returns whether its state changed."""
    first_neuron = load(networks.first_row, index) + networks.output_count
    neuron_count = load(networks.first_row, index + 1) - first_neuron
    for neuron in range(neuron_count):
        row = first_neuron + neuron
        store(state, new_slot(neuron), fire(networks, row, state, drive(networks, row, inputs)))
        keep_rolled()
    return commit(state, neuron_count)


@inlined
def read_out(
    networks: Networks, index: int, inputs: LaneArray, state: LaneArray, outputs: LaneArray
) -> None:
    for output in range(networks.output_count):
        row = load(networks.first_row, index) + output
        store(outputs, output, fire(networks, row, state, drive(networks, row, inputs)))
        keep_rolled()


@inlined
def step(
    networks: Networks, index: int, inputs: LaneArray, state: LaneArray, outputs: LaneArray
) -> None:
    advance(networks, index, inputs, state)
    read_out(networks, index, inputs, state, outputs)
