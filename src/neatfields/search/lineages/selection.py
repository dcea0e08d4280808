"""Run lineages side by side, and replace each one that stalls."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.random import Purpose
from neatfields.compiled.threads import Threads
from neatfields.encodings.base import Encoding
from neatfields.encodings.fields.breeding import survey
from neatfields.encodings.fields.genome import CONNECTION, Genomes
from neatfields.encodings.fields.rules import require_room, require_within_limits
from neatfields.encodings.fields.stock import Genes, gather, genes_of
from neatfields.errors import InputError, require
from neatfields.search.lineages import storage, structure
from neatfields.search.lineages.builder import UNNUMBERED
from neatfields.search.lineages.lineage import LEAST_GAIN, Lineage, Origin
from neatfields.search.lineages.strategy import Draws, learn, sample
from neatfields.search.selection import Selection
from neatfields.settings import LEAST_LINEAGE, Settings
from neatfields.shapes import Interface
from neatfields.tables import Tables


class Recipe(NamedTuple):
    extra_neurons: tuple[float, float]  # One more than their number is log-uniform in this range.
    shift: float  # How far the centre lies from no weights at all.
    spread: float


FIRST = Recipe((1, 1), 0.0, 1.0)
RECIPES = {Origin.SMALL: Recipe((1, 5), 0.3, 0.7), Origin.LARGE: Recipe((13, 32), 1.0, 0.35)}
ORIGINS = (Origin.LARGE, Origin.SMALL, Origin.GROWN)  # Ties go to the first.
CHAMPION_SPREAD = 0.2
FIRST_SCOUT = 128  # In this generation, and in each that is twice as late.
FAVOUR = 2  # The origin of the best lineage gets this many times the others' evaluations.


class Lineages(Selection):
    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        seed: int,
        encoding: Encoding[Genomes],
        champions: int,
    ) -> None:
        require(
            champions * LEAST_LINEAGE <= settings.population,
            f"each champion to start from needs {LEAST_LINEAGE} networks: raise the population",
        )
        self._interface, self._settings, self._seed = interface, settings, seed
        self._encoding, self._champions = encoding, champions
        self._state = storage.State([], None, [0.0] * len(Origin), 0)
        self._stalled: list[bool] = []
        self._untested: int | None = None
        self._draws: list[Draws] = []
        self._bounds: list[int] = []

    def breed(
        self, encoding: Encoding[Any], brood: Any, generation: int, threads: Threads
    ) -> tuple[Genomes, None]:
        if not self._draws or any(self._stalled) or _sends_scout(generation):
            self._renew(generation)
            self._lay_out()
        connections = np.empty(self._gene_count, CONNECTION)
        limit, firsts = self._settings.weight_limit, self._layout.headers["first_connection"]
        for one, draws, first in zip(self._state.active, self._draws, self._bounds, strict=False):
            genes, children = one.genes.connections, connections[firsts[first] :]
            sample(one.strategy, draws, genes, limit, self._seed, generation, first, children)
        return Genomes(*self._layout[:3], connections), None

    def rank(
        self, genomes: Genomes, fitness: NDArray[np.float64], generation: int, threads: Threads
    ) -> None:
        state, self._untested, self._stalled = self._state, None, []
        favoured = state.best.origin if state.best else Origin.SMALL
        spans = itertools.pairwise(self._bounds)
        for one, draws, (first, end) in zip(state.active, self._draws, spans, strict=True):
            samples = fitness[first + 1 : end]
            order = samples.argsort(kind="stable")
            learn(one.strategy, draws, samples, order, self._settings.weight_limit)
            leader = first + int(fitness[first:end].argmax())
            top, median = fitness.item(leader), samples.item(order[len(order) // 2])
            if top > one.record and (self._untested is None or top > fitness[self._untested]):
                self._untested = leader
            state.spent[one.origin] += (end - first) / (FAVOUR if one.origin == favoured else 1)
            self._stalled.append(one.stalls(top, median, end - first))

    def untested_champion(self, fitness: NDArray[np.float64], generation: int) -> int | None:
        """The best of those that have set a record in their lineage."""
        return self._untested

    def census(self) -> list[list[int]]:
        spans = zip(self._state.active, itertools.pairwise(self._bounds), strict=True)
        return [[one.id, end - first] for one, (first, end) in spans]

    def snapshot(self) -> Callable[[], Tables]:
        return partial(storage.packed, self._state.copy(), self._stalled)

    def restore(self, tables: Tables, genomes: Genomes, fitness: NDArray[np.float64]) -> None:
        self._state, self._stalled = storage.unpacked(tables, self._encoding)

    def _renew(self, generation: int) -> None:
        state, population = self._state, self._settings.population
        generator = np.random.default_rng([self._seed, Purpose.SELECTION, generation])
        pairs = list(zip(state.active, self._stalled, strict=True))
        state.active, self._stalled = [one for one, stalled in pairs if not stalled], []
        del state.active[(room := population // LEAST_LINEAGE) :]
        keeps_growing = False
        for one in (one for one, stalled in pairs if stalled):
            if state.best is None or one.exceeds(state.best.level, LEAST_GAIN / 2):
                state.best, keeps_growing = one, one.origin == Origin.GROWN
        for index in range(0 if state.founded else self._champions):
            genes = genes_of(self._encoding.founders, index)
            self._enrol(Lineage.scattered(genes, Origin.GROWN, 0.0, CHAMPION_SPREAD))
        if not state.founded:
            self._enrol(self._fresh(Origin.SMALL, FIRST, generator))
        # A distribution learns little more from hundreds of samples than from dozens.
        wanted = math.isqrt(max(population // 12, 1))
        wanted += sum(one.origin == Origin.SCOUT for one in state.active)
        while len(state.active) < min(wanted, room):
            origin = min(ORIGINS, key=state.spent.__getitem__) if state.best else Origin.SMALL
            if keeps_growing or origin == Origin.GROWN:
                self._enrol(self._grown(generator))
            else:
                self._enrol(self._fresh(origin, RECIPES[origin], generator))
        if _sends_scout(generation) and len(state.active) < room:
            self._enrol(self._fresh(Origin.SCOUT, FIRST, generator))

    def _fresh(self, origin: Origin, recipe: Recipe, generator: np.random.Generator) -> Lineage:
        low, high = recipe.extra_neurons
        extra = int(low * (high / low) ** generator.random()) - 1
        make = partial(structure.fresh, self._interface, self._settings, generator)
        genes = make(extra)
        while not self._fits(genes):
            # The paper's ancestor is the smallest of all, and is known to fit.
            genes = make(extra // 2) if extra else genes_of(self._encoding.founders, 0)
            extra //= 2
        shift = recipe.shift * generator.standard_normal(len(genes.connections))
        return Lineage.scattered(genes, origin, shift, recipe.spread)

    def _grown(self, generator: np.random.Generator) -> Lineage:
        assert self._state.best
        genes = self._state.best.central_genes
        larger, kept = structure.grown(genes, self._settings, generator)
        if not self._fits(larger):
            larger, kept = genes, np.arange(len(genes.connections))
        return self._state.best.continued(larger, kept)

    def _fits(self, genes: Genes) -> bool:
        survey(genomes := gather([genes]))
        try:
            require_within_limits(genomes.headers, self._encoding.rules)
            require_room(len(genes.connections) * self._settings.population)
        except InputError:
            return False
        return True

    def _enrol(self, lineage: Lineage) -> None:
        for genes in lineage.genes:
            (new,) = (genes["id"] == UNNUMBERED).nonzero()
            genes["id"][new] = self._encoding.next_id + np.arange(len(new))
            self._encoding.next_id += len(new)
        lineage.id, self._state.founded = self._state.founded, self._state.founded + 1
        self._state.active.append(lineage)

    def _lay_out(self) -> None:
        """A lineage's members share its fields and neurons, and differ only in their weights."""
        active, population = self._state.active, self._settings.population
        self._bounds = [population * index // len(active) for index in range(len(active) + 1)]
        survey(templates := gather([one.genes for one in active]))
        members = np.diff(self._bounds)
        headers = templates.headers.repeat(members)
        counts = headers["connection_count"]
        headers["first_connection"] = counts.cumsum() - counts
        self._layout, self._gene_count = templates._replace(headers=headers), int(counts.sum())
        require_room(self._gene_count)
        self._draws = [
            Draws.with_room(count, len(one.strategy.centre))
            for one, count in zip(active, members.tolist(), strict=True)
        ]


def _sends_scout(generation: int) -> bool:
    """A lineage may gain for ever on a false trail, and so keep every new start waiting."""
    return generation >= FIRST_SCOUT and generation.bit_count() == 1
