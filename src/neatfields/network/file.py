"""One network as it stands in a model file."""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from neatfields.errors import InputError
from neatfields.network.activations import Activation
from neatfields.network.form import Networks
from neatfields.settings import ActivationName

Weight = Annotated[float, Meta(ge=-1e12, le=1e12)]
Index = Annotated[int, Meta(ge=0, le=10**8)]


class Row(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    activation: ActivationName
    bias: Weight
    inputs: list[tuple[Index, Weight]] = []  # (input, weight)
    neurons: list[tuple[Index, Literal["old", "new"], Weight]] = []  # (neuron, which value, weight)


class StoredNetwork(msgspec.Struct, forbid_unknown_fields=True):
    neurons: list[Row]
    outputs: list[Row]


def stored(network: Networks) -> StoredNetwork:
    network = network.compact()
    bounds = network.first_link.tolist()
    links = list(zip(network.sources.tolist(), network.weights.tolist(), strict=True))
    rows = [
        Row(
            Activation(int(network.activations[row])).name.lower(),  # type: ignore[arg-type]
            float(network.biases[row]),
            links[bounds[2 * row] : bounds[2 * row + 1]],
            [
                (slot // 2, "new" if slot % 2 else "old", weight)
                for slot, weight in links[bounds[2 * row + 1] : bounds[2 * row + 2]]
            ],
        )
        for row in range(network.first_row[1])
    ]
    return StoredNetwork(rows[network.output_count :], rows[: network.output_count])


def restored(network: StoredNetwork, input_count: int, output_count: int) -> Networks:
    _check(network, input_count, output_count)
    rows = network.outputs + network.neurons
    segments = [
        segment
        for row in rows
        for segment in (
            row.inputs,
            [(2 * neuron + (value == "new"), weight) for neuron, value, weight in row.neurons],
        )
    ]
    return Networks(
        input_count,
        output_count,
        np.array([0, len(rows)], np.int64),
        np.cumsum([0, *map(len, segments)]).astype(np.uint32),
        np.array([row.bias for row in rows], np.float32),
        np.array([Activation[row.activation.upper()] for row in rows], np.float32),
        np.array([source for segment in segments for source, _ in segment], np.uint32),
        np.array([weight for segment in segments for _, weight in segment], np.float32),
    )


def _check(network: StoredNetwork, input_count: int, output_count: int) -> None:
    """Kernels check no bounds, so every index must be right before one sees it."""
    if len(network.outputs) != output_count:
        raise InputError(f"it has {len(network.outputs)} output rows for {output_count} outputs")
    neuron_count = len(network.neurons)
    for index, row in enumerate(network.neurons + network.outputs):
        is_neuron = index < neuron_count
        name = f"neuron {index}" if is_neuron else f"output {index - neuron_count}"
        readable = {"old": neuron_count * is_neuron, "new": min(index, neuron_count)}
        for source, _ in row.inputs:
            if source >= input_count:
                raise InputError(f"{name} reads input {source}, but there are {input_count}")
        for source, value, _ in row.neurons:
            if source >= readable[value]:
                raise InputError(f"{name} cannot read the {value} value of neuron {source}")
