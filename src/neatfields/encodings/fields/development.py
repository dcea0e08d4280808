"""Build networks from genomes (section 2.2, Fig. 4)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import Record, inlined, kernel
from neatfields.compiled.memory import scratch, tail, wide
from neatfields.compiled.records import Box
from neatfields.encodings.fields.all_to_all import relay_all, relay_count, relayed_link_count
from neatfields.encodings.fields.genome import (
    Genome,
    Genomes,
    Reach,
    Role,
    area,
    field_of,
    genome_at,
)
from neatfields.encodings.fields.projection import TAP, Ends, link_count, project
from neatfields.network.activations import Activation
from neatfields.network.form import (
    BIAS,
    LINK,
    Networks,
    add_link,
    add_network,
    input_segment,
    new_slot,
    old_slot,
    state_segment,
)

# For each neuron gene: how far it is from the outputs (0 if it reaches none), its first row, and
# the rows just before that, which relay its all-to-all connections.
_PLACE = np.dtype([("height", np.int32), ("row", np.int32), ("relay", np.int32)])


def develop(
    genomes: Genomes, indices: NDArray[np.int64], inputs: int, outputs: int, rules: Box
) -> Networks:
    rows, links, most_links, most_genes = _room(genomes.headers, indices)
    networks = Networks.with_room(
        inputs, outputs, len(indices), rows + len(indices) * outputs, links
    )
    places, taps = scratch(_PLACE, most_genes), scratch(TAP, most_links + 2)
    _develop_all(genomes, indices, rules, networks, places, taps, scratch(LINK, most_links))
    return networks


def first_rows(genomes: Genomes, outputs: int, rules: Box) -> NDArray[np.int64]:
    """Where the cells of each neuron gene of the first genome begin. 0 if it has no rows."""
    header = genomes.headers[0]
    places = np.zeros(header["neuron_count"], _PLACE)
    _place(genomes, outputs, rules, places, np.zeros(outputs + header["developed_neurons"], "f4"))
    return places["row"].astype(np.int64)


@kernel
def _place(
    genomes: Genomes, outputs: int, rule_box: Box, places: NDArray[Any], activations: NDArray[Any]
) -> None:
    genome = genome_at(genomes, 0)
    highest = _find_heights(genome, rule_box[0].recurrent, places)
    _assign_rows(genome, highest, outputs, places, activations)


@kernel
def measure(genome: Genome) -> None:
    """Note in the header how large the network can be."""
    neurons = links = 0
    for neuron in range(genome.header.neuron_count):
        if field_of(genome, neuron).role == Role.INTERNAL.value:
            neurons += area(field_of(genome, neuron))
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.enabled and gene.reach > Reach.LATERAL.value:
            neurons += relay_count(gene, field_of(genome, gene.target))
            links += relayed_link_count(gene, field_of(genome, gene.target))
        elif gene.enabled:
            links += link_count(gene, field_of(genome, gene.source), field_of(genome, gene.target))
    genome.header.developed_neurons, genome.header.developed_links = neurons, links


@kernel
def _room(headers: NDArray[Any], indices: NDArray[np.int64]) -> tuple[int, int, int, int]:
    rows = links = most_links = most_genes = 0
    for place in range(len(indices)):
        header = headers[indices[place]]
        rows += header.developed_neurons
        links += header.developed_links
        most_links = max(most_links, header.developed_links)
        most_genes = max(most_genes, header.neuron_count)
    return rows, links, most_links, most_genes


@kernel
def _develop_all(
    genomes: Genomes,
    indices: NDArray[np.int64],
    rule_box: Box,
    networks: Networks,
    places: NDArray[Any],
    taps: NDArray[Any],
    links: NDArray[Any],
) -> None:
    rules = rule_box[0]
    for index in range(len(indices)):
        genome = genome_at(genomes, indices[index])
        activations = tail(networks.activations, networks.first_row[index])
        highest = _find_heights(genome, rules.recurrent, places)
        row_count = _assign_rows(genome, highest, networks.output_count, places, activations)
        count = 0
        for connection in range(genome.header.connection_count):
            gene = genome.connections[connection]
            if not gene.enabled or places[gene.target].height == 0:
                continue
            source, target = field_of(genome, gene.source), field_of(genome, gene.target)
            row, row_step = places[gene.target].row, 1
            if target.role == Role.OUTPUT.value:
                row, row_step = genome.neurons[gene.target].port, target.channels
            weight = gene.weight
            if source.role == Role.INTERNAL.value:
                neuron = places[gene.source].row - networks.output_count
                delayed = rules.recurrent and target.role == Role.INTERNAL.value
                slot = old_slot(neuron) if delayed else new_slot(neuron)
                ends = Ends(state_segment(row), 2 * row_step, slot, 2)
            elif source.role == Role.INPUT.value:
                port = wide(genome.neurons[gene.source].port)
                ends = Ends(input_segment(row), 2 * row_step, port, wide(source.channels))
            else:
                ends, weight = Ends(input_segment(row), 2 * row_step, BIAS, 0), weight * rules.bias
            if area(source) == area(target) == 1 and _is_plain(gene):
                count = add_link(links, count, ends.segment, ends.source, weight)
            elif gene.reach > Reach.LATERAL.value:
                places[gene.target].relay -= relay_count(gene, target)
                relay = places[gene.target].relay
                count = relay_all(gene, target, ends, relay, networks.output_count, links, count)
            elif link_count(gene, source, target) > 0:
                count = project(gene, weight, source, target, ends, taps, links, count)
        add_network(networks, index, row_count, links, count)


@inlined
def _is_plain(gene: Record) -> bool:
    shaped = gene.focus_y | gene.focus_x | gene.offset_y | gene.offset_x | gene.pattern
    plain: bool = (
        (shaped | gene.halvings) == 0 and gene.random_key == 0 and gene.reach < Reach.LATERAL.value
    )
    return plain


@inlined
def _find_heights(genome: Genome, recurrent: bool, places: NDArray[Any]) -> int:
    """Outputs have height 1. In an acyclic network a neuron is higher than all that it feeds."""
    for neuron in range(genome.header.neuron_count):
        places[neuron].height = field_of(genome, neuron).role == Role.OUTPUT.value
        places[neuron].relay = 0
    highest, rising = 1, True
    while rising:
        rising = False
        for index in range(genome.header.connection_count - 1, -1, -1):
            gene = genome.connections[index]
            below = places[gene.target].height
            height = 1 if recurrent else below + 1
            if gene.enabled and below > 0 and places[gene.source].height < height:
                places[gene.source].height, highest = height, max(highest, height)
                rising |= field_of(genome, gene.source).role == Role.INTERNAL.value
    return highest


@inlined
def _assign_rows(
    genome: Genome, highest: int, row: int, places: NDArray[Any], activations: NDArray[Any]
) -> int:
    """Give every neuron that reaches an output a row for each cell. Returns the row count."""
    for index in range(genome.header.connection_count):
        gene = genome.connections[index]
        if gene.enabled and gene.reach > Reach.LATERAL.value:
            places[gene.target].relay += relay_count(gene, field_of(genome, gene.target))
    for height in range(highest, 0, -1):
        for neuron in range(genome.header.neuron_count):
            field = field_of(genome, neuron)
            if field.role == Role.INTERNAL.value and places[neuron].height == height:
                for _ in range(places[neuron].relay):
                    activations[row] = Activation.IDENTITY.value
                    row += 1
                places[neuron].row = places[neuron].relay = row
                for _ in range(area(field)):
                    activations[row] = genome.neurons[neuron].activation
                    row += 1
            elif field.role == Role.OUTPUT.value and height == 1:
                gene = genome.neurons[neuron]
                for cell in range(area(field) if gene.activation else 0):
                    activations[gene.port + cell * field.channels] = gene.activation
    return row
