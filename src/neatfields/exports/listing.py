"""A network as every export runs it: rows that read one list of values and append to it.

The list holds the inputs, the neurons' old values, their new values, and the outputs.
"""

import json
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.model_file import Contents
from neatfields.network.activations import Activation
from neatfields.network.gauges import gauges_for


class Listing(NamedTuple):
    inputs: int
    neurons: int
    outputs: int
    activations: NDArray[np.int64]  # (rows,): the neurons, and then the outputs.
    biases: NDArray[np.float32]  # (rows,)
    first_link: NDArray[np.int64]  # (rows + 1,)
    sources: NDArray[np.int64]  # (links,): places in the list of values.
    weights: NDArray[np.float32]  # (links,)
    offsets: NDArray[np.float32]  # (inputs + outputs,)
    scales: NDArray[np.float32]  # (inputs + outputs,)

    @classmethod
    def of(cls, model: Contents) -> "Listing":
        network = model.developed.compact()
        inputs, outputs = network.input_count, network.output_count
        neurons = len(network.biases) - outputs
        sizes = np.diff(network.first_link).astype(np.int64)
        slots = network.sources.astype(np.int64)
        in_state = (np.arange(len(sizes)) % 2).repeat(sizes)
        sources = np.where(in_state, inputs + slots // 2 + slots % 2 * neurons, slots)
        output_links = int(network.first_link[2 * outputs])
        gauges = gauges_for(model.interface, watching=True)
        return cls(
            inputs,
            neurons,
            outputs,
            np.roll(network.activations, -outputs).astype(np.int64),
            np.roll(network.biases, -outputs),
            np.append(0, np.roll(sizes[::2] + sizes[1::2], -outputs).cumsum()),
            np.roll(sources, -output_links),
            np.roll(network.weights, -output_links),
            gauges["offset"],
            gauges["scale"],
        )

    @property
    def first_row(self) -> int:
        """Where the first row's value goes."""
        return self.inputs + self.neurons

    @property
    def used_activations(self) -> list[Activation]:
        return [Activation(code) for code in np.unique(self.activations)]


def description(model: Contents) -> list[str]:
    """Lines for a comment. Users' text in them can end no comment and start no escape."""
    ports = model.interface.inputs.described, model.interface.outputs.described
    lines = [
        "A network exported by neatfields. Give it raw values: any scaling is built in.",
        f"Inputs: {_inert(ports[0])}. Outputs: {_inert(ports[1])}.",
        "Where they are flat, arrays lie end to end, each in row-major order.",
    ]
    if model.task:
        lines.append(f"Task: {_inert(model.task.source)}.")
    if model.task and model.task.source.startswith("gym:"):
        lines += [
            "A Discrete observation is one input for each choice: 1 for the present one, else 0.",
            "A Discrete action is the space's start plus the index of the first highest output.",
            "A Box action is the outputs, kept within its bounds. MultiBinary is output > 0.",
        ]
    return lines


def _inert(value: object) -> str:
    text = json.dumps(value)
    for mark in "*?":  # They could form a comment's end, or a trigraph.
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return text


def wrapped(items: Iterable[object]) -> str:
    """The lines of a long list."""
    text = " ".join(f"{item}," for item in items)
    return textwrap.indent("\n".join(re.findall(r"(\S.{0,94},)(?: |$)", text)), "    ")
