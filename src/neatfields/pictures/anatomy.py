"""A developed network seen as fields of neurons again, whatever its encoding."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from neatfields.encodings.registry import revived
from neatfields.errors import InputError
from neatfields.exports.listing import Listing
from neatfields.model_file import Contents
from neatfields.network.activations import Activation
from neatfields.pictures.canvas import literal
from neatfields.shapes import Ports


class Field(NamedTuple):
    name: str
    role: str  # "input", "internal" or "output"
    cells: NDArray[np.int64]  # (units, height, width), counting the inputs and then the rows.
    first_unit: int  # A unit is a neuron of the element, or a channel.

    @property
    def units(self) -> range:
        return range(self.first_unit, self.first_unit + len(self.cells))

    @property
    def area(self) -> int:
        return math.prod(self.cells.shape[1:])

    def unit_name(self, unit: int) -> str:
        return self.name if len(self.cells) == 1 else f"{self.name}.{unit - self.first_unit}"


class Anatomy:
    def __init__(self, model: Contents) -> None:
        self.listing = listing = Listing.of(model)
        self.fields: list[Field] = []
        self._add_ports(model.interface.inputs, "input", 0)
        for number, cells in enumerate(_internal_fields(model, listing), 1):
            self._add(f"field {number}", "internal", listing.inputs - listing.outputs + cells)
        self._add_ports(model.interface.outputs, "output", listing.first_row)

        size = listing.first_row + listing.outputs
        self.unit_of = np.full(size, -1)  # Relays of all-to-all connections belong to no unit.
        for field in self.fields:
            self.unit_of[field.cells] = np.array(field.units)[:, None, None]
        self.field_of = np.repeat(range(len(self.fields)), [len(one.cells) for one in self.fields])
        self.links = self._direct_links(size)  # (target cell, source cell)
        self.joints = self._joints()  # (target unit, source unit)

    def field_with(self, unit: int) -> Field:
        return self.fields[int(self.field_of[unit])]

    def cells_of(self, unit: int) -> NDArray[np.int64]:
        field = self.field_with(unit)
        return np.asarray(field.cells[unit - field.first_unit])

    def name_of(self, unit: int) -> str:
        return self.field_with(unit).unit_name(unit)

    def activation_of(self, unit: int) -> str:
        row = self.cells_of(unit)[0, 0] - self.listing.inputs
        return Activation(self.listing.activations[row]).name.lower()

    def _add(self, name: str, role: str, cells: NDArray[np.int64]) -> None:
        first_unit = self.fields[-1].units.stop if self.fields else 0
        self.fields.append(Field(name, role, cells, first_unit))

    def _add_ports(self, ports: Ports, role: str, first: int) -> None:
        for name, grid in zip(ports.names or [role], ports.grids, strict=True):
            cells = first + np.arange(math.prod(grid)).reshape(grid).transpose(2, 0, 1)
            self._add(literal(name), role, cells)
            first += cells.size

    def _direct_links(self, size: int) -> Any:
        listing = self.listing
        sources = listing.sources - listing.neurons * (listing.sources >= listing.first_row)
        targets = listing.inputs + np.arange(len(listing.biases)).repeat(
            np.diff(listing.first_link)
        )
        links = sparse.csr_array((listing.weights, (targets, sources)), (size, size), float)
        relays = sparse.diags_array(self.unit_of < 0, dtype=float)
        others = sparse.eye_array(size) - relays
        return sparse.csr_array(others @ (links + links @ relays @ links) @ others)

    def _joints(self) -> Any:
        """For each pair of units, the mean size of what a target cell gets, with its sign."""
        links = self.links.tocoo()
        pairs = self.unit_of[links.row], self.unit_of[links.col]
        areas = np.array([field.area for field in self.fields])[self.field_of]
        shape, shares = (len(areas), len(areas)), links.data / areas[pairs[0]]
        sizes = sparse.coo_array((abs(shares), pairs), shape).tocsr().tocoo()
        totals = sparse.coo_array((shares, pairs), shape).tocsr()
        sizes.data *= np.where(totals.data < 0, -1, 1)
        return sizes


def _internal_fields(model: Contents, listing: Listing) -> list[NDArray[np.int64]]:
    """Where the genome tells of no fields, all neurons are the one element of one."""
    rows = listing.outputs + listing.neurons
    with suppress(InputError):
        size = rows + len(listing.weights)
        grids = revived(model.genome, model.interface, size).neuron_grids() if model.genome else []
        if grids and max(grid.max() for field in grids for grid in field) == rows - 1:
            return list(map(np.stack, grids))
    return [np.arange(listing.outputs, rows).reshape(-1, 1, 1)] if listing.neurons else []
