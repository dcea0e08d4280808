"""The structures that lineages try: new ones of any size, and a good one grown further."""

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.ancestor import port_genes
from neatfields.encodings.fields.genome import Reach, Role
from neatfields.encodings.fields.stock import Genes
from neatfields.network.activations import Activation
from neatfields.search.lineages.builder import Builder, Places, patch_length, refined
from neatfields.settings import Settings
from neatfields.shapes import Interface

HALVINGS = 2  # Fields of unequal size first meet in 4 x 4 patches.
FILTERS = 2  # Neurons at the size of each input field that no output has.
READOUT = 1.5  # The first weight of an output's own neuron.
REFINING_CHANCE = 0.3
GROWTH = 0.3  # On average, of the neurons that there are.

# How far each kind of weight is worth moving at first.
BIAS_SCALE, INPUT_SCALE, OUTPUT_SCALE = 0.05, 0.8, 0.5
SELF_SCALE, INNER_SCALE, LATERAL_SCALE = 0.5, 1.0, 0.25
FEW_INPUTS = 6  # More than these share the same total.


def fresh(
    interface: Interface, settings: Settings, generator: np.random.Generator, extra: int
) -> Genes:
    """A neuron for each output, filters for the images, and so many more."""
    ports = port_genes(interface, settings.fields)
    is_output = ports.fields["role"][ports.neurons["field"]] == Role.OUTPUT
    ports.neurons["activation"][is_output] = Activation[settings.output_activation.upper()]
    builder = Builder(ports, settings, generator)
    for output in builder.outputs:
        neuron = builder.add_neuron(builder.size_of(output), HALVINGS, output[None], READOUT)
        if settings.recurrent:
            builder.join([neuron], [neuron])
    covered = {(1, 1), *map(builder.size_of, builder.outputs)}
    for size in [size for size in builder.port_sizes if size not in covered] * FILTERS:
        builder.add_neuron(size, 0, builder.outputs)
    for _ in range(extra):
        _add_any_neuron(builder, generator)
    for neuron in builder.with_role(Role.INTERNAL) if extra else ():
        builder.interlink(neuron, feeding=False)
    return builder.built()


def grown(genes: Genes, settings: Settings, generator: np.random.Generator) -> tuple[Genes, Places]:
    """A larger genome that behaves the same, and which of the old connections come first in it."""
    count = len(genes.connections)
    if generator.random() < REFINING_CHANCE and len((finer := refined(genes))[1]) < count:
        return finer
    builder = Builder(genes, settings, generator)
    neurons = len(builder.with_role(Role.INTERNAL))
    for _ in range(1 + int(2 * GROWTH * neurons * generator.random())):
        builder.interlink(_add_any_neuron(builder, generator), feeding=True)
    larger = builder.built()
    # New neurons listen from the start, or there would be nothing to gain by listening to them.
    listening = np.flatnonzero(larger.connections["target"] >= len(genes.neurons))
    weights = scales(larger)[listening] * generator.standard_normal(len(listening))
    larger.connections["weight"][listening] = weights
    return larger, np.arange(count)


def _add_any_neuron(builder: Builder, generator: np.random.Generator) -> int:
    size = builder.port_sizes[generator.integers(len(builder.port_sizes))]
    return builder.add_neuron(size, int(generator.integers(HALVINGS + 1)), builder.outputs)


def scales(genes: Genes) -> NDArray[np.float64]:
    """How large a change of each weight is worth trying at first."""
    fields, neurons, connections = genes
    source, target = (fields[neurons["field"][connections[end]]] for end in ("source", "target"))
    from_input = source["role"] == Role.INPUT
    fan_in = np.bincount(connections["target"], from_input)[connections["target"]]
    kinds = [
        (source["role"] == Role.BIAS, BIAS_SCALE),
        (from_input, INPUT_SCALE * np.sqrt(FEW_INPUTS / fan_in.clip(FEW_INPUTS))),
        (target["role"] == Role.OUTPUT, OUTPUT_SCALE),
        (connections["reach"] >= Reach.LATERAL, LATERAL_SCALE),
        (connections["source"] == connections["target"], SELF_SCALE),
    ]
    conditions, choices = zip(*kinds, strict=True)
    result: NDArray[np.float64] = np.select(conditions, choices, INNER_SCALE)
    # Pooling divides by the cells read, while a sum of unrelated cells grows only with their root.
    for side, patch in ("height", "patch_y"), ("width", "patch_x"):
        read = np.maximum(source[side] / target[side], 1)
        length = patch_length(source[side], connections["halvings"], connections[patch])
        result *= read / np.sqrt(length.clip(1, read))
    return result
