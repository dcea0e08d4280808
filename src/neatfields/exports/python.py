"""A network as one Python file, which needs only the standard library."""

from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.exports.formulas import ARGUMENT, statements
from neatfields.exports.listing import Listing, description, wrapped
from neatfields.model_file import Contents
from neatfields.network.activations import Activation

_OPERATIONS = {
    "multiply": "_single({} * {})",
    "divide": "_single({} / {})",
    "fma": "_single({} * {} + {})",
    "min": "min({}, {})",
    "max": "max({}, {})",
    "abs": "abs({})",
    "nearest_whole": "round({})",
}

_MODULE = Template('''\
$description

import math
from array import array

INPUTS = $inputs
OUTPUTS = $outputs


class Network:
    """`state` holds the neurons' values."""

    def __init__(self):
        self.reset()

    def reset(self):
        """Clear the state, as at the start of an episode."""
        self.state = [0.0] * $neurons

    def step(self, observation):
        """One time step: numbers in the shape INPUTS to lists in the shape OUTPUTS."""
        inputs = _flattened(observation, INPUTS)
        values = [
            _single(_single(_single(given) - offset) / scale)
            for given, offset, scale in zip(inputs, _OFFSETS, _SCALES)
        ]
        values += self.state
        first_row = len(values)
        total = array("f", [0.0])
        for row, activation in enumerate(_ACTIVATIONS):
            total[0] = _BIASES[row]
            for link in range(_FIRST_LINK[row], _FIRST_LINK[row + 1]):
                total[0] += _WEIGHTS[link] * values[_SOURCES[link]]
            values.append(_FUNCTIONS[activation](total[0]))
        first_output = first_row + len(self.state)
        self.state = values[first_row:first_output]
        outputs = zip(values[first_output:], _OFFSETS[len(inputs) :], _SCALES[len(inputs) :])
        scaled = (_single(_single(value * scale) + offset) for value, offset, scale in outputs)
        return _shaped(scaled, OUTPUTS)


def _flattened(values, shape):
    if isinstance(shape, dict):
        return [number for name in shape for number in _flattened(values[name], shape[name])]
    if not shape:
        if not math.isfinite(values):
            raise ValueError(f"the observation holds {values}: give finite numbers")
        return [float(values)]
    if not hasattr(values, "__len__") or len(values) != shape[0]:
        raise ValueError(f"expected an observation of shape {INPUTS}")
    return [number for part in values for number in _flattened(part, shape[1:])]


def _shaped(numbers, shape):
    if isinstance(shape, dict):
        return {name: _shaped(numbers, part) for name, part in shape.items()}
    return [_shaped(numbers, shape[1:]) for _ in range(shape[0])] if shape else next(numbers)


def _single(number):
    """neatfields rounds every operation to single precision."""
    return array("f", (number,))[0]


$functions
_FUNCTIONS = {$codes}
$tables''')


def python_module(model: Contents) -> str:
    listing = Listing.of(model)
    tables: dict[str, NDArray[Any]] = {
        "ACTIVATIONS": listing.activations,
        "BIASES": listing.biases,
        "FIRST_LINK": listing.first_link,
        "SOURCES": listing.sources,
        "WEIGHTS": listing.weights,
        "OFFSETS": listing.offsets,
        "SCALES": listing.scales,
    }
    used = listing.used_activations
    return _MODULE.substitute(
        # Python would read an encoding's name from a user's text in the first two lines.
        description="#\n" + "\n".join(f"# {line}" for line in description(model)),
        inputs=ascii(model.interface.inputs.described),
        outputs=ascii(model.interface.outputs.described),
        neurons=listing.neurons,
        functions="\n\n".join(map(_function, used)) + "\n",
        codes=", ".join(f"{one.value}: _{one.name.lower()}" for one in used),
        tables="".join(
            f'_{name} = array("{"f" if values.dtype == np.float32 else "l"}", [\n'
            f"{wrapped(map(str, values))}\n])\n"
            for name, values in tables.items()
        ),
    )


def _function(activation: Activation) -> str:
    *lines, (_, last) = statements(activation, _OPERATIONS, repr)
    body = "".join(f"    {result} = {expression}\n" for result, expression in lines)
    return f"def _{activation.name.lower()}({ARGUMENT}):\n{body}    return {last}\n"
