"""Add whole neurons to a genome, each with all the connections that it may need."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neatfields.compiled.jit import in_python
from neatfields.encodings.fields.dehomogenisation import patch_start
from neatfields.encodings.fields.genome import CONNECTION, FIELD, MOST_HALVINGS, NEURON, Reach, Role
from neatfields.encodings.fields.stock import Genes
from neatfields.network.activations import Activation
from neatfields.settings import Settings

Size = tuple[int, int]
Places = NDArray[np.int64]

UNNUMBERED = -1
PARTNERS = 3  # How many other neurons one reads or feeds.
WINDOW = (-1, 0, 1)
_BIAS = 0


class Builder:
    """New genes are `UNNUMBERED`, and new connections have the weight 0 unless one is given."""

    def __init__(self, genes: Genes, settings: Settings, generator: np.random.Generator) -> None:
        self._fields, self._neurons, self._joints = genes.fields, genes.neurons, [genes.connections]
        self._settings, self._generator = settings, generator
        # A genome has either offsets or the paper's patterns, which a champion may bring along.
        self._window = (0,) if genes.connections["pattern"].any() else WINDOW
        self._inputs, self.outputs = self.with_role(Role.INPUT), self.with_role(Role.OUTPUT)
        ports = self._fields[np.isin(self._fields["role"], [Role.INPUT, Role.OUTPUT])]
        self.port_sizes: list[Size] = sorted(set(ports[["height", "width"]].tolist()))

    def built(self) -> Genes:
        connections = np.concatenate(self._joints, dtype=CONNECTION)
        return Genes(self._fields.copy(), self._neurons.copy(), connections)

    def with_role(self, role: Role) -> Places:
        return np.flatnonzero(self._fields["role"][self._neurons["field"]] == role)

    def size_of(self, neuron: int) -> Size:
        field = self._fields[self._neurons["field"][neuron]]
        return int(field["height"]), int(field["width"])

    def add_neuron(self, size: Size, halvings: int, outputs: Places, weight: float = 0.0) -> int:
        """It reads the bias and the inputs, and feeds these outputs with this weight."""
        new = np.zeros(1, NEURON)
        new["id"], new["field"] = UNNUMBERED, self._field_of_size(size)
        activations = self._settings.activations
        new["activation"] = Activation[
            activations[self._generator.integers(len(activations))].upper()
        ]
        neuron, self._neurons = len(self._neurons), np.append(self._neurons, new)
        inputs = self._some(self._inputs, self._settings.initial_inputs)
        self.join([_BIAS], [neuron])
        self.join(inputs, [neuron], halvings, self._window)
        self.join([neuron], outputs, halvings, weight=weight)
        return neuron

    def interlink(self, neuron: int, feeding: bool) -> None:
        """Join a neuron to a few others. Without cycles, it only reads, and only earlier ones."""
        others, recurrent = self.with_role(Role.INTERNAL), self._settings.recurrent
        others = others[others != neuron if recurrent else others < neuron]
        self.join(self._some(others, PARTNERS), [neuron])
        if feeding and recurrent:
            self.join([neuron], self._some(others, PARTNERS))

    def join(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        halvings: int = 0,
        window: tuple[int, ...] = (0,),
        weight: float = 0.0,
    ) -> None:
        for froms, tos in itertools.product(self._by_field(sources), self._by_field(targets)):
            source, target = self.size_of(froms[0]), self.size_of(tos[0])
            if self._neurons["field"][froms[0]] == self._neurons["field"][tos[0]]:
                forms = _forms_within(source)
            elif source == target:
                forms = _offsets(source, window)
            else:
                forms = _patches(np.maximum(source, target), halvings)
            forms["id"], forms["enabled"], forms["weight"] = UNNUMBERED, True, weight
            genes = np.empty((len(froms), len(tos), len(forms)), CONNECTION)
            genes[:] = forms
            genes["source"], genes["target"] = froms[:, None, None], tos[:, None]
            self._joints.append(genes.ravel())

    def _by_field(self, neurons: ArrayLike) -> list[Places]:
        places = np.asarray(neurons, np.int64)
        homes = self._neurons["field"][places]
        return [places[homes == home] for home in sorted(set(homes.tolist()))]

    def _field_of_size(self, size: Size) -> int:
        known = self._fields[["role", "height", "width"]].tolist()
        if (Role.INTERNAL, *size) in known:
            return int(known.index((Role.INTERNAL, *size)))
        new = np.zeros(1, FIELD)
        new["id"], new["role"], new["height"], new["width"] = UNNUMBERED, Role.INTERNAL, *size
        self._fields = np.append(self._fields, new)
        return len(known)

    def _some(self, neurons: Places, most: int | None) -> Places:
        if most is None or len(neurons) <= most:
            return neurons
        return np.sort(self._generator.choice(neurons, most, replace=False))


def _forms_within(size: Size) -> NDArray[Any]:
    forms = np.zeros(1 if size == (1, 1) else 2, CONNECTION)
    forms["reach"] = [Reach.LOCAL, Reach.LATERAL][: len(forms)]
    return forms


def _offsets(size: Size, window: tuple[int, ...]) -> NDArray[Any]:
    offsets = list(itertools.product(*(window if side > 1 else (0,) for side in size)))
    forms = np.zeros(len(offsets), CONNECTION)
    forms["reach"], (forms["offset_y"], forms["offset_x"]) = Reach.GLOBAL, np.transpose(offsets)
    return forms


def _patches(size: Places, halvings: int) -> NDArray[Any]:
    halvings = min(halvings, int(size.max() - 1).bit_length())
    every = np.arange(1 << halvings)
    filled = (every[patch_length(side, halvings, every) > 0] for side in size)
    patches = list(itertools.product(*filled))
    forms = np.zeros(len(patches), CONNECTION)
    forms["reach"], forms["halvings"] = Reach.GLOBAL, halvings
    forms["patch_y"], forms["patch_x"] = np.transpose(patches)
    return forms


def patch_length(side: ArrayLike, halvings: ArrayLike, patch: ArrayLike) -> Places:
    side, halvings, patch = (np.asarray(one, np.int64) for one in (side, halvings, patch))
    start = in_python(patch_start, {})
    return np.asarray(start(side, halvings, patch + 1) - start(side, halvings, patch))


def refined(genes: Genes) -> tuple[Genes, Places]:
    """Quarter each patch of several cells. Also returns the connections that stay, and lead."""
    fields, neurons, old = genes
    ends = [fields[neurons["field"][old[end]]] for end in ("source", "target")]
    sides = [np.maximum(*(end[side] for end in ends)) for side in ("height", "width")]
    halvings = old["halvings"].astype(np.int64)
    coarse = (halvings > 0) & (halvings < MOST_HALVINGS) & (1 << halvings < np.maximum(*sides))
    origins = np.flatnonzero(coarse).repeat(4)
    finer, filled = old[origins], np.ones(len(origins), np.bool_)
    finer["id"], finer["halvings"] = UNNUMBERED, finer["halvings"] + 1
    quarters = {"patch_y": [0, 0, 1, 1], "patch_x": [0, 1, 0, 1]}
    for (name, halves), side in zip(quarters.items(), sides, strict=True):
        finer[name] = 2 * finer[name] + np.resize(halves, len(finer))
        filled &= patch_length(side[origins], finer["halvings"], finer[name]) > 0
    connections = np.concatenate([old[~coarse], finer[filled]], dtype=CONNECTION)
    return genes._replace(connections=connections), np.flatnonzero(~coarse)
