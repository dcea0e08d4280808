"""HyperNEAT on two sheets in NumPy: all queries in one batch, then one matrix product."""

import numpy as np

FUNCTIONS = {"tanh": np.tanh, "sine": np.sin, "gaussian": lambda x: np.exp(-x * x), "absolute": abs}


def questions(size):
    """(7, targets, 1 + sources). The first source is the bias."""
    y, x = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, size)] * 2, indexing="ij"))
    x1, y1, z1 = np.append(0, x), np.append(0, y), np.append(-1, np.zeros(size * size))
    x2, y2 = x[:, None], y[:, None]
    return np.array(np.broadcast_arrays(x1, y1, x2, y2, x1 - x2, y1 - y2, z1), np.float32)


def respond(pattern, questions, images):
    values = []
    for row in pattern.neurons + pattern.outputs:
        total = np.full(questions.shape[1:], row.bias, np.float32)
        for source, weight in row.inputs:
            total += weight * questions[source]
        for source, _, weight in row.neurons:
            total += weight * values[source]
        values.append(FUNCTIONS[row.activation](total))
    weights = (values[-1] - values[-1].clip(-0.2, 0.2)) * (3 / 0.8)
    return np.tanh(weights[:, 1:] @ images.T + weights[:, :1])
