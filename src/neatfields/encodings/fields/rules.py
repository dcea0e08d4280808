"""The operators, and the settings in the form that kernels read."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record
from neatfields.compiled.records import Box, boxed
from neatfields.encodings.fields.patterns import MOST_PATTERNS, pattern_codes
from neatfields.errors import InputError
from neatfields.network.activations import Activation
from neatfields.settings import Settings
from neatfields.shapes import Interface

# A record of every numeric setting under its own name, and of what `rules_for` derives.
Rules: TypeAlias = Record

MOST_GENES_IN_A_POPULATION = 100_000_000
_PAPER_NEURON_LIMIT = 10_000
_PAPER_CONNECTION_LIMIT = 100_000


class Operator(IntEnum):
    """Each structural operator has a setting of its name: `connect_rate`, and so on."""

    CONNECT = 0
    SPLIT = 1
    TOGGLE = 2
    ENABLE = 3
    DOUBLE_FIELD = 4
    RESIZE_FIELD = 5
    GLOBAL_CONNECT = 6
    INSERT_FIELD = 7
    PARALLEL_DUPLICATE = 8
    SERIAL_DUPLICATE = 9
    LATERAL_CONNECT = 10
    FOCUS = 11
    DETECTOR = 12
    DELETE_CONNECTION = 13
    DELETE_NEURON = 14
    WEIGHTS = 15
    NONE = 16  # An elite, or a child that gave way to its parent.
    FOUNDING = 17


def rules_for(settings: Settings, interface: Interface) -> Box:
    structural = list(Operator)[: Operator.WEIGHTS]
    rates = [getattr(settings, f"{operator.name.lower()}_rate") for operator in structural]
    # The paper's limits leave room for about nine neurons to a cell at its largest size, 33x33.
    ports = max(interface.inputs.size, interface.outputs.size)
    neuron_limit = max(_PAPER_NEURON_LIMIT, 9 * ports)
    outputs = (
        sum(grid[2] for grid in interface.outputs.grids)
        if settings.fields
        else interface.outputs.size
    )
    ancestor_links = (interface.inputs.size + 2) * outputs
    connection_limit = max(_PAPER_CONNECTION_LIMIT, 10 * neuron_limit, 2 * ancestor_links)
    patterns = pattern_codes(settings)
    return boxed(
        settings,
        cumulative_rates=np.cumsum(rates),
        neuron_limit=settings.neuron_limit or neuron_limit,
        connection_limit=settings.connection_limit or connection_limit,
        bias=float(interface.bias),
        # Lists have a fixed length and a count, so that one compiled kernel serves all settings.
        activation_count=len(settings.activations),
        activations=np.resize(
            [Activation[one.upper()] for one in settings.activations], len(Activation)
        ),
        pattern_count=len(patterns),
        patterns=np.resize(np.array(patterns, np.int64), MOST_PATTERNS),
        offsets=settings.detectors == "offset",
        offset_sets=settings.detectors == "offset-set",
        cumulative_extents=np.cumsum(settings.extent_chances) / sum(settings.extent_chances),
    )


def require_within_limits(headers: NDArray[Any], rules: Box) -> None:
    for limit, size in ("neuron", "developed_neurons"), ("connection", "developed_links"):
        if (largest := headers[size].max()) > rules[f"{limit}_limit"][0]:
            raise InputError(f"the networks have {largest:,} {limit}s: raise '{limit}_limit'")


def require_room(genes: int) -> None:
    if genes > MOST_GENES_IN_A_POPULATION:
        raise InputError(
            f"the population needs {genes:,} connections, and the limit is "
            f"{MOST_GENES_IN_A_POPULATION:,}: lower 'population'"
        )
