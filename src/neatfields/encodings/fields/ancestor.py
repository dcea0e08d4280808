"""The common ancestor of a run (section 2.1)."""

import numpy as np

from neatfields.compiled.random import Purpose
from neatfields.encodings.fields.genome import CONNECTION, FIELD, NEURON, Reach, Role
from neatfields.encodings.fields.rules import MOST_GENES_IN_A_POPULATION
from neatfields.encodings.fields.stock import Genes
from neatfields.errors import InputError
from neatfields.network.activations import Activation
from neatfields.settings import Settings
from neatfields.shapes import Interface, Ports


def port_genes(interface: Interface, as_fields: bool) -> Genes:
    """The bias, input and output fields, with which every genome for an interface begins."""
    grids: list[tuple[int, ...]] = [(Role.BIAS, 1, 1, 1)]
    grids += [(Role.INPUT, *grid) for grid in _grids(interface.inputs, as_fields)]
    grids += [(Role.OUTPUT, *grid) for grid in _grids(interface.outputs, as_fields)]
    fields = np.zeros(len(grids), FIELD)
    for name, column in zip(
        ("role", "height", "width", "channels"), zip(*grids, strict=True), strict=True
    ):
        fields[name] = column
    neurons = np.zeros(fields["channels"].sum(), NEURON)
    neurons["field"] = np.repeat(np.arange(len(fields)), fields["channels"])
    next_port: dict[int, int] = dict.fromkeys(Role, 0)
    for index, (role, height, width, channels) in enumerate(grids):
        neurons["port"][neurons["field"] == index] = next_port[role] + np.arange(channels)
        next_port[role] += height * width * channels
    fields["id"], neurons["id"] = np.arange(len(fields)), np.arange(len(neurons))
    return Genes(fields, neurons, np.zeros(0, CONNECTION))


def ancestors(interface: Interface, settings: Settings, seed: int) -> list[Genes]:
    """One for all, or with a sparse start one for each member. Like genes share their ids."""
    channels = sum(grid[2] for grid in _grids(interface.inputs, settings.fields))
    if channels <= (settings.initial_inputs or channels):
        return [ancestor(interface, settings)]
    generator = np.random.default_rng([seed, Purpose.BREEDING])
    return [ancestor(interface, settings, generator) for _ in range(settings.population)]


def ancestor(
    interface: Interface, settings: Settings, sampler: np.random.Generator | None = None
) -> Genes:
    """Each internal field has a neuron for each output channel, which every input channel feeds."""
    ports = port_genes(interface, settings.fields)
    is_output = ports.fields["role"][ports.neurons["field"]] == Role.OUTPUT
    inputs, outputs = np.flatnonzero(~is_output), np.flatnonzero(is_output)
    outputs = np.tile(outputs, settings.initial_fields)
    ports.neurons["activation"][is_output] = Activation[settings.output_activation.upper()]
    fan_in = 1 + (settings.initial_inputs or 0) if sampler else len(inputs)
    if fan_in * len(outputs) * settings.population > MOST_GENES_IN_A_POPULATION:
        raise InputError(
            f"joining {len(inputs) - 1:,} input channels to {len(outputs):,} output channels in "
            f"{settings.population:,} genomes takes over {MOST_GENES_IN_A_POPULATION:,} genes: "
            "give them as fields, (height, width, channels), or set 'initial_inputs'"
        )

    field = np.zeros(settings.initial_fields, FIELD)
    field["role"], field["height"], field["width"] = Role.INTERNAL, *settings.initial_size
    hidden = np.zeros(len(outputs), NEURON)
    hidden["field"] = len(ports.fields) + np.arange(len(hidden)) * len(field) // len(hidden)
    places = len(ports.neurons) + np.arange(len(hidden))

    connections = np.zeros(len(hidden) * (fan_in + 1), CONNECTION)
    connections["reach"], connections["enabled"] = Reach.GLOBAL, True
    feeding, reading = connections[: -len(hidden)], connections[-len(hidden) :]
    sources = np.tile(inputs[:fan_in], (len(hidden), 1))
    for row in sources if sampler else ():  # The bias is first, and always stays.
        row[1:] = 1 + np.sort(sampler.choice(len(inputs) - 1, fan_in - 1, replace=False))  # type: ignore[union-attr]
    feeding["source"], feeding["target"] = sources.ravel(), np.repeat(places, fan_in)
    reading["source"], reading["target"] = places, outputs

    genes = Genes(np.append(ports.fields, field), np.append(ports.neurons, hidden), connections)
    for kind in genes:
        kind["id"] = np.arange(len(kind))
    feeding["id"] = (feeding["target"] - places[0]) * len(inputs) + feeding["source"]
    reading["id"] = len(hidden) * len(inputs) + np.arange(len(hidden))
    return genes


def _grids(ports: Ports, as_fields: bool) -> list[tuple[int, ...]]:
    return ports.grids if as_fields else [(1, 1, ports.size)]
