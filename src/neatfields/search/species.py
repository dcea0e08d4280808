"""Speciation selection (Inden et al. 2012, section 2.5), at an exact population size."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import inlined, kernel
from neatfields.compiled.random import STREAM, Purpose, below, chance, start
from neatfields.compiled.records import Box, boxed
from neatfields.compiled.threads import Threads
from neatfields.encodings.fields.genome import Genomes
from neatfields.encodings.fields.stock import starts_of
from neatfields.errors import require
from neatfields.search.ranking import Ranking
from neatfields.search.selection import Parents, ParentSelection
from neatfields.search.speciation import UNPLACED, place, species_range
from neatfields.settings import Settings
from neatfields.tables import Tables, column_of, records_of, table_of

_STAGNANT_SHARE = 0.01
_ID_BITS = 25  # Room for the species that one generation can found.
_SAVED = ("id", "size", "record", "improved", "tested", "share")

SPECIES = np.dtype(
    [
        ("id", np.int64),
        ("size", np.int64),
        ("record", np.float64),  # The best fitness that it ever had,
        ("improved", np.int64),  # and the generation in which it got there.
        ("tested", np.int64),  # The last generation in which its champion was tested.
        ("first", np.int64),  # Where its members start in the ranking by species.
        ("share", np.float64),
        ("offspring", np.int64),
    ]
)


class SpeciesSelection(ParentSelection):
    """The species of a run. Call `rank` on each generation, then `choose_parents`."""

    def __init__(self, settings: Settings, rules: Box, seed: int) -> None:
        self._settings = boxed(settings, by_rank=settings.shares == "rank", seed=seed)
        self._rules = rules
        self._range = settings.species_range or species_range(settings.population)
        self._step = settings.threshold_step
        self.threshold = settings.threshold
        self.count = 0
        self._species, self._representatives = np.zeros(0, SPECIES), np.zeros(0, np.int64)
        self._make_room(0)
        self._parents = Parents.with_room(settings.population)
        self._stream = np.zeros(1, STREAM)
        self._elders: Genomes | None = None

    def rank(
        self, genomes: Genomes, fitness: NDArray[np.float64], generation: int, threads: Threads
    ) -> None:
        """Part an evaluated generation into species, and rank the members of each."""
        if len(fitness) != len(self._ranking):
            self._make_room(len(fitness))
        size, known, elders = len(fitness), self.count, self._elders or genomes
        membership = self._membership
        membership.fill(UNPLACED)
        place_among = partial(place, genomes, membership, self.threshold, self._rules)
        threads.share(
            "speciation", partial(place_among, elders, self._representatives, known, False), size
        )
        count = known
        if membership[membership.argmin()] == UNPLACED:
            count = place_among(genomes, self._representatives, known, True, 0, size)
        self.count = _rank(
            self._species[:count],
            known,
            membership,
            fitness,
            *self._overall.sort(fitness),
            generation,
            self._settings,
            self._ranking,
            self._representatives,
        )
        self._elders = genomes
        if self.count < self._range[0]:
            self.threshold = max(self.threshold - self._step, min(self.threshold, self._step))
        elif self.count > self._range[1]:
            self.threshold += self._step

    def untested_champion(self, fitness: NDArray[np.float64], generation: int) -> int | None:
        """The champion of the best species that has improved since its champion was last tested."""
        species, champions = self._species[: self.count], self._representatives[: self.count]
        due = np.flatnonzero(species["improved"] > species["tested"])
        if len(due) == 0:
            return None
        best = due[fitness[champions[due]].argmax()]
        species["tested"][best] = generation
        return int(champions[best])

    def choose_parents(self, generation: int) -> Parents:
        parents = self._parents
        species = self._species[: self.count]
        _choose(species, self._ranking, generation, self._settings, self._stream, *parents)
        return parents

    def census(self) -> list[list[int]]:
        return self._census[: self.count].tolist()  # type: ignore[no-any-return]

    def snapshot(self) -> Callable[[], Tables]:
        species = self._species[: self.count].tobytes()
        ranking, threshold = self._ranking.copy(), self.threshold
        return lambda: {
            "species": table_of(np.frombuffer(species, SPECIES), _SAVED),
            "ranking": {"member": column_of(ranking)},
            "speciation": {"threshold": column_of(np.array([threshold], np.float64))},
        }

    def restore(self, tables: Tables, genomes: Genomes, fitness: NDArray[np.float64]) -> None:
        species = records_of(tables, "species", SPECIES, _SAVED)
        ranking = records_of(tables, "ranking", np.dtype([("member", np.int64)]))["member"]
        speciation = records_of(tables, "speciation", np.dtype([("threshold", np.float64)]))
        require(len(speciation) == 1, "there is not one species threshold")
        require(np.array_equal(np.sort(ranking), range(len(fitness))), "the ranking is invalid")
        require(species["share"] >= 0, "a species has a negative share")
        species["first"] = starts_of(species["size"], len(fitness), "species")
        self.count, self.threshold = len(species), float(speciation["threshold"][0])
        self._species, self._representatives = species, ranking[species["first"]]
        self._make_room(len(fitness))
        self._ranking[:], self._elders = ranking, genomes

    def _make_room(self, population: int) -> None:
        # Every genome may found a species while all the old ones are still listed.
        room = max(population, self.count) + population
        spare = room - self.count
        self._species = np.append(self._species[: self.count], np.zeros(spare, SPECIES))
        self._representatives = np.pad(self._representatives[: self.count], (0, spare))
        self._census = self._species.view((np.int64, SPECIES.itemsize // 8))[:, :2]
        self._ranking, self._membership = np.zeros((2, population), np.int64)
        self._overall = Ranking.with_room(population)


@kernel
def _rank(
    species: NDArray[Any],
    known: int,
    membership: NDArray[np.int64],
    fitness: NDArray[np.float64],
    order: NDArray[np.int64],
    betters: NDArray[np.int64],
    generation: int,
    settings_box: Box,
    ranking: NDArray[np.int64],
    representatives: NDArray[np.int64],
) -> int:
    """List each species' members best first, and drop the empty species. Returns how many stay."""
    settings = settings_box[0]
    for index in range(len(species)):
        one = species[index]
        one.size, one.share = 0, 0.0
        if index >= known:
            one.id, one.record, one.tested = (generation << _ID_BITS) + index, -np.inf, -1
    for member in range(len(order)):
        species[membership[member]].size += 1
    first = 0
    for index in range(len(species)):
        one = species[index]
        one.first, one.size, first = first, 0, first + one.size

    # Shares in proportion to fitness make no sense below zero.
    floor = min(fitness[order[-1]], 0.0)
    for position in range(len(order)):
        member = order[position]
        one = species[membership[member]]
        ranking[one.first + one.size] = member
        one.size += 1
        one.share += len(order) - betters[member] if settings.by_rank else fitness[member] - floor

    alive = 0
    for index in range(len(species)):
        one = species[index]
        if one.size == 0:
            continue
        champion = representatives[alive] = ranking[one.first]
        if fitness[champion] > one.record:
            one.record, one.improved = fitness[champion], generation
        one.share /= one.size
        if generation - one.improved > settings.stagnation and champion != order[0]:
            one.share *= _STAGNANT_SHARE
        species[alive] = one
        alive += 1
    return alive


@kernel
def _choose(
    species: NDArray[Any],
    ranking: NDArray[np.int64],
    generation: int,
    settings_box: Box,
    streams: NDArray[Any],
    parents: NDArray[np.int64],
    unchanged: NDArray[np.bool_],
    mates: NDArray[np.int64],
) -> None:
    settings = settings_box[0]
    _allot_offspring(species, len(parents))
    start(streams[0], settings.seed, Purpose.SELECTION, generation, 0)
    child = 0
    for index in range(len(species)):
        one = species[index]
        survivors = max(1, int(settings.survival * one.size + 0.5))
        for birth in range(one.offspring):
            # The elite comes last, so that it loses ties and neutral changes can spread.
            elite = birth == one.offspring - 1 and one.offspring > settings.elite_above
            place = other = 0 if elite else below(streams[0], survivors)
            if (
                not elite
                and settings.crossover_chance
                and chance(streams[0], settings.crossover_chance)
            ):
                other = below(streams[0], survivors)
            parents[child] = ranking[one.first + min(place, other)]
            mates[child] = ranking[one.first + max(place, other)]
            unchanged[child] = elite
            child += 1


@inlined
def _allot_offspring(species: NDArray[Any], population: int) -> None:
    """Rounding the running total keeps each species within one of its due, and the sum exact."""
    total = 0.0
    for index in range(len(species)):
        total += species[index].share
    running, allotted = 0.0, 0
    for index in range(len(species)):
        running += species[index].share
        due = running / total if 0.0 < total < np.inf else (index + 1) / len(species)
        species[index].offspring = int(due * population + 0.5) - allotted
        allotted += species[index].offspring
