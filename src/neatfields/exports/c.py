"""A network as one C99 header, which needs no heap and no library."""

import re
from collections.abc import Iterable
from string import Template

import numpy as np

from neatfields.exports.formulas import statements
from neatfields.exports.listing import Listing, description, wrapped
from neatfields.model_file import Contents
from neatfields.network.activations import Activation

_OPERATIONS = {
    "multiply": "{} * {}",
    "divide": "{} / {}",
    "fma": "${{name}}_fused({}, {}, {})",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "nearest_whole": "${{name}}_nearest({})",
}

_HEADER = Template("""\
/*
$description
 *
 *     ${name}_network network;
 *     ${name}_reset(&network);
 *     ${name}_step(&network, observation, action);
 *
 * Built without -ffast-math, it rounds as neatfields does.
 */
#ifndef ${NAME}_NEATFIELDS_H
#define ${NAME}_NEATFIELDS_H

#include <stdint.h>

#define ${NAME}_INPUTS $inputs
#define ${NAME}_NEURONS $neurons
#define ${NAME}_OUTPUTS $outputs
#define ${NAME}_VALUES (${NAME}_INPUTS + 2 * ${NAME}_NEURONS + ${NAME}_OUTPUTS)

/* The inputs, the neurons' old values (the state), their new values, and the outputs. */
typedef struct {
    float values[${NAME}_VALUES];
} ${name}_network;

$tables
static inline float ${name}_fused(float left, float right, float addend) {
    return (float)((double)left * (double)right + (double)addend);
}

static inline float ${name}_nearest(float x) {
    long whole = (long)x;
    float rest = x - (float)whole;
    whole += rest > 0.5f || (rest == 0.5f && whole % 2);
    whole -= rest < -0.5f || (rest == -0.5f && whole % 2);
    return (float)whole;
}

static inline float ${name}_activate(int activation, float x) {
    switch (activation) {
$activations
    }
    return x;
}

/* Clear the state: before the first step, and at the start of each episode. */
static inline void ${name}_reset(${name}_network *network) {
    for (long index = 0; index < ${NAME}_VALUES; index++) network->values[index] = 0;
}

/* One time step: ${NAME}_INPUTS numbers in, and ${NAME}_OUTPUTS out. */
static inline void ${name}_step(${name}_network *network, const float *observation, float *action) {
    float *values = network->values;
    float *state = values + ${NAME}_INPUTS, *rows = state + ${NAME}_NEURONS;
    for (long port = 0; port < ${NAME}_INPUTS; port++)
        values[port] = (observation[port] - ${name}_offsets[port]) / ${name}_scales[port];
    for (long row = 0; row < ${NAME}_NEURONS + ${NAME}_OUTPUTS; row++) {
        float total = ${name}_biases[row];
        for (uint32_t link = ${name}_first_link[row]; link < ${name}_first_link[row + 1]; link++)
            total = ${name}_fused(${name}_weights[link], values[${name}_sources[link]], total);
        rows[row] = ${name}_activate(${name}_activations[row], total);
    }
    for (long neuron = 0; neuron < ${NAME}_NEURONS; neuron++) state[neuron] = rows[neuron];
    for (long port = 0; port < ${NAME}_OUTPUTS; port++) {
        float scaled = rows[${NAME}_NEURONS + port] * ${name}_scales[${NAME}_INPUTS + port];
        action[port] = scaled + ${name}_offsets[${NAME}_INPUTS + port];
    }
}

#endif
""")


def c_header(model: Contents, stem: str) -> str:
    """Its names begin with the file's, so that one program can include several networks."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")
    name = name if name[:1].isalpha() else f"net_{name}".rstrip("_")
    listing = Listing.of(model)
    tables = [
        ("uint8_t", "activations", listing.activations.tolist()),
        ("float", "biases", _numbers(listing.biases)),
        ("uint32_t", "first_link", listing.first_link.tolist()),
        # C has no empty arrays.
        ("uint32_t", "sources", listing.sources.tolist() or [0]),
        ("float", "weights", _numbers(listing.weights) or ["0"]),
        ("float", "offsets", _numbers(listing.offsets)),
        ("float", "scales", _numbers(listing.scales)),
    ]
    return _HEADER.substitute(
        description="\n".join(f" * {line}" for line in description(model)),
        name=name,
        NAME=name.upper(),
        inputs=listing.inputs,
        neurons=listing.neurons,
        outputs=listing.outputs,
        tables="".join(
            f"static const {kind} {name}_{label}[] = {{\n{wrapped(items)}\n}};\n"
            for kind, label, items in tables
        ),
        activations=Template("\n".join(map(_case, listing.used_activations))).substitute(name=name),
    )


def _case(activation: Activation) -> str:
    lines = statements(activation, _OPERATIONS, _number)
    body = "".join(f"        float {result} = {expression};\n" for result, expression in lines)
    label = f"    case {activation.value}: {{ /* {activation.name.lower()} */\n"
    return f"{label}{body}        return {lines[-1][0]};\n    }}"


def _numbers(values: Iterable[float]) -> list[str]:
    return list(map(_number, values))


def _number(value: float) -> str:
    return f"{np.float32(value)!s}f"
