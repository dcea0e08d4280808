"""Networks as SciPy sparse products with NumPy's tanh, all episodes in one batch."""

import numpy as np
from scipy import sparse


def matrices(networks, index):
    """(biases, weights) of the neurons and of the outputs. Both read [inputs, neurons]."""
    first, end = networks.first_row[index : index + 2]
    bounds = networks.first_link[2 * first : 2 * end + 1].astype(np.int64)
    links = slice(bounds[0], bounds[-1])
    from_state = np.repeat(np.arange(len(bounds) - 1) % 2, np.diff(bounds))
    sources = networks.sources[links].astype(np.int64)
    columns = np.where(from_state, networks.input_count + sources // 2, sources)
    shape = end - first, networks.input_count + end - first - networks.output_count
    weights = sparse.csr_array((networks.weights[links], columns, bounds[::2] - bounds[0]), shape)
    biases, cut = networks.biases[first:end, None], networks.output_count
    return (biases[cut:], weights[cut:]), (biases[:cut], weights[:cut])


def respond(neurons, outputs, images, steps=20):
    """The outputs, as (outputs, episodes), for images of shape (episodes, inputs)."""
    input_count = images.shape[1]
    values = np.zeros((neurons[1].shape[1], len(images)), np.float32)
    values[:input_count] = images.T
    for _ in range(steps):
        np.tanh(neurons[1] @ values + neurons[0], out=values[input_count:])
    return np.tanh(outputs[1] @ values + outputs[0])
