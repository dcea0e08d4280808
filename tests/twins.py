"""Slow and obvious versions of the kernels, and random things to try both on."""

import itertools
import math

import numpy as np

from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Reach, Role
from neatfields.encodings.fields.patterns import PATTERNS
from neatfields.encodings.registry import encoding_for
from neatfields.network import file
from neatfields.network.form import Networks
from neatfields.presets import resolve
from neatfields.settings import RATES

ACTIVATIONS = {
    "tanh": np.tanh,
    "identity": lambda x: x,
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
    "relu": lambda x: max(x, 0.0),
    "sine": np.sin,
    "gaussian": lambda x: np.exp(-x * x),
    "absolute": abs,
    "clamp": lambda x: min(max(x, -1.0), 1.0),
}


def step(network, inputs, old):
    """One step of a stored network. Returns the outputs and the new state."""
    new = []

    def value(row):
        total = row.bias + sum(weight * inputs[source] for source, weight in row.inputs)
        for source, which, weight in row.neurons:
            total += weight * (new if which == "new" else old)[source]
        return ACTIVATIONS[row.activation](total)

    for row in network.neurons:
        new.append(value(row))
    return np.array([value(row) for row in network.outputs]), new


def random_network(generator, inputs, outputs, activations=("tanh",), scale=0.5, most_neurons=6):
    count = int(generator.integers(most_neurons + 1))

    def row(readable):
        def some(options):
            return [
                options[i] for i in generator.permutation(len(options))[: generator.integers(5)]
            ]

        def weight():
            return float(np.float32(generator.normal(0, scale)))

        return file.Row(
            str(generator.choice(activations)),
            weight(),
            [(source, weight()) for source in some(range(inputs))],
            [(*source, weight()) for source in some(readable)],
        )

    old, new = ([(neuron, which) for neuron in range(count)] for which in ("old", "new"))
    return file.StoredNetwork(
        [row(old + new[:index]) for index in range(count)], [row(new) for _ in range(outputs)]
    )


def batch(stored, inputs, outputs):
    """Stored networks as one `Networks`."""
    parts = [file.restored(network, inputs, outputs) for network in stored]
    sizes = np.concatenate([[0], *(np.diff(part.first_link) for part in parts)])
    return Networks(
        inputs,
        outputs,
        np.cumsum([0, *(part.first_row[1] for part in parts)]),
        np.cumsum(sizes).astype(np.uint32),
        *(np.concatenate([part[column] for part in parts]) for column in range(4, 8)),
    )


def lineage(interface, seed, generations, population=6, preset="lc-fr", rate=None, **changes):
    """Yields (encoding, brood) along a random walk in which structure changes often."""
    if rate is not None:
        changes = (
            dict.fromkeys(RATES, rate)
            | {"delete_neuron_rate": rate / 4, "self_connect_rate": 0}
            | changes
        )
    encoding = encoding_for(interface, resolve(preset, population=population, **changes), seed)
    generator, threads = np.random.default_rng(seed), Threads()
    brood = encoding.found(threads)
    for generation in range(1, generations + 1):
        yield encoding, brood
        parents = generator.integers(population, size=population)
        brood = encoding.breed(brood, parents, np.zeros(population, bool), generation, threads)
    yield encoding, brood


def last(sequence):
    *_, item = sequence
    return item


def _scramble(value):
    value %= 2**64
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
    return value ^ value >> 31


def combine(key, value):
    return _scramble(_scramble(key) + value + 0x1E3779B97F4A7C15)


def _focal(code, position, size):
    value = code / 127
    if abs(value) < 0.15:
        return 1.0
    centre = 0.5 + math.copysign(abs(value) - 0.15, value) / 1.7
    return math.exp(-5 * ((position + 0.5) / size - centre) ** 2)


def _read(target, sources, targets):
    first = target * sources // targets
    return range(first, max(first + 1, (target + 1) * sources // targets))


def _tile_centres(read, extent):
    """As few tiles as cover the sources that a target reads, side by side and centred."""
    span = 2 * extent + 1
    tiles = math.ceil(len(read) / span)
    first = math.floor((read[0] + read[-1]) / 2 - (tiles - 1) * span / 2)
    return [first + tile * span for tile in range(tiles)]


def _patch(gene, sides):
    count = 2 ** int(gene["halvings"])
    bounds = [np.floor(np.linspace(0, side, count + 1) + 0.5).astype(int) for side in sides]
    patches = int(gene["patch_y"]), int(gene["patch_x"])
    spans = (range(*ends[patch : patch + 2]) for ends, patch in zip(bounds, patches, strict=True))
    return itertools.product(*spans)


def gene_matrix(gene, source, target):
    """A gene's weights, as (target y, target x, source y, source x)."""
    sources, targets = ((int(one["height"]), int(one["width"])) for one in (source, target))
    extents, offsets = (
        (int(gene[f"{name}_y"]), int(gene[f"{name}_x"])) for name in ("extent", "offset")
    )
    matrix = np.zeros(targets + sources)
    for cell in np.ndindex(targets):
        reads = list(map(_read, cell, sources, targets))
        centres = list(itertools.product(*map(_tile_centres, reads, extents)))
        for centre in centres:
            y, x = (
                centre[axis] if sources[axis] > targets[axis] else cell[axis] for axis in (0, 1)
            )
            if (y, x) not in _patch(gene, np.maximum(sources, targets)):
                continue
            weight = gene["weight"] / (len(reads[0]) * len(reads[1]))
            weight *= _focal(int(gene["focus_y"]), y, max(sources[0], targets[0]))
            weight *= _focal(int(gene["focus_x"]), x, max(sources[1], targets[1]))
            if gene["random_key"]:
                weight *= combine(int(gene["random_key"]), (y << 32) + x) % 2**53 / 2**52 - 1
            down, right = np.indices(sources)
            down -= centre[0] + offsets[0] * len(reads[0])
            right -= centre[1] + offsets[1] * len(reads[1])
            squared = down**2 + right**2
            if gene["reach"] == Reach.LATERAL:
                factors = squared == 1
            elif gene["reach"] == Reach.UNIFORM:
                factors = squared > 0
            elif gene["reach"] == Reach.GAUSSIAN:
                factors = (squared > 0) * np.exp(-5 * squared / max(sources) ** 2)
            else:
                inside = (abs(down) <= extents[0]) & (abs(right) <= extents[1])
                factors = inside * PATTERNS[gene["pattern"], (down + 3) % 7, (right + 3) % 7]
            matrix[cell] += weight * factors
    return matrix


def run_genome(genes, interface, observations, recurrent=True):
    """Run a genome as fields of values, without building a network. Yields flat outputs."""
    fields = genes.fields[genes.neurons["field"]]
    values = [np.zeros((field["height"], field["width"])) for field in fields]
    incoming = [[] for _ in fields]
    for gene in genes.connections[genes.connections["enabled"]]:
        matrix = gene_matrix(gene, fields[gene["source"]], fields[gene["target"]])
        incoming[gene["target"]].append((gene["source"], matrix))

    def ports(neuron):
        cells = np.arange(values[neuron].size).reshape(values[neuron].shape)
        return genes.neurons[neuron]["port"] + cells * fields[neuron]["channels"]

    def fired(neuron):
        terms = (np.tensordot(matrix, values[source]) for source, matrix in incoming[neuron])
        return np.tanh(sum(terms, np.zeros_like(values[neuron])))

    def having(role):
        return np.flatnonzero(fields["role"] == role)

    for observation in observations:
        values[0][:] = interface.bias
        for neuron in having(Role.INPUT):
            values[neuron] = observation[ports(neuron)]
        for _ in range(1 if recurrent else len(having(Role.INTERNAL))):
            for neuron, value in [(neuron, fired(neuron)) for neuron in having(Role.INTERNAL)]:
                values[neuron] = value
        outputs = np.zeros(interface.outputs.size)
        for neuron in having(Role.OUTPUT):
            outputs[ports(neuron)] = fired(neuron)
        yield outputs


def distance(one, other, settings):
    """Section 2.5, with the mean weight difference."""
    fields = [{field["id"]: field for field in genes.fields} for genes in (one, other)]
    shared = fields[0].keys() & fields[1].keys()
    neurons, weights = [], []
    for genes in one, other:
        comparable = np.isin(genes.fields["id"][genes.neurons["field"]], list(shared))
        neurons.append(set(genes.neurons["id"][comparable]))
        counted = comparable[genes.connections["target"]]
        counted |= genes.connections["reach"] == Reach.GLOBAL
        weights.append({gene["id"]: gene["weight"] for gene in genes.connections[counted]})
    gaps = [abs(weights[0][key] - weights[1][key]) for key in weights[0].keys() & weights[1].keys()]
    sizes = sum(
        math.log(
            1
            + sum(abs(fields[0][key][side] - fields[1][key][side]) for side in ("height", "width"))
        )
        for key in shared
    )
    return (
        settings.neuron_distance * len(neurons[0] ^ neurons[1])
        + settings.connection_distance * len(weights[0].keys() ^ weights[1].keys())
        + settings.weight_distance * np.mean(gaps or 0)
        + settings.field_distance * len(fields[0].keys() ^ fields[1].keys())
        + settings.size_distance * sizes
    )
