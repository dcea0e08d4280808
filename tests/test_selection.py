import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from neatfields.encodings.fields.stock import genes_of
from neatfields.presets import resolve
from neatfields.search.population import Population
from neatfields.search.ranking import Ranking
from neatfields.search.speciation import species_range
from neatfields.shapes import Interface


def population_with(preset="lc-f", **settings):
    population = Population(
        Interface.of(2, 1), preset, resolve(preset, workers=1, seed=0, **settings)
    )
    population.breed()
    return population


def first_weights(population):
    brood = population.brood
    return brood.connections["weight"][brood.headers["first_connection"]].astype(float)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=300))
def test_ranking_is_a_stable_sort(values):
    fitness = np.array(values, float)
    order, betters = Ranking.with_room(len(values)).sort(fitness)
    np.testing.assert_array_equal(order, np.argsort(-fitness, kind="stable"))
    np.testing.assert_array_equal(betters, (fitness > fitness[:, None]).sum(axis=1))


@pytest.mark.parametrize("shares", ["rank", "fitness"])
@pytest.mark.parametrize(("size", "threshold"), [(2, 4.0), (3, 0.0), (250, 0.0), (250, 1e-3)])
@pytest.mark.parametrize("scores", [np.zeros, np.ones, lambda size: -np.arange(size * 1.0)])
def test_the_population_keeps_its_size(shares, size, threshold, scores):
    population = population_with(shares=shares, population=size, threshold=threshold)
    for _ in range(12):
        population.judge(scores(size), 0)
        population.breed()
        assert (
            population.selection._species["offspring"][: population.selection.count].sum() == size
        )
        assert len(population.brood.headers) == size


@pytest.mark.parametrize("shares", ["rank", "fitness"])
def test_negative_fitness_is_still_climbed(shares):
    population = population_with(shares=shares)
    for _ in range(40):
        population.judge(-100 - (first_weights(population) - 1.234) ** 2, 0)
        population.breed()
    assert np.median(first_weights(population)) == pytest.approx(1.234, abs=0.1)


def test_shares_by_rank_ignore_the_offset_and_scale_of_fitness():
    plain, shifted = population_with(shares="rank"), population_with(shares="rank")
    for _ in range(30):
        plain.judge(first_weights(plain), 0)
        shifted.judge(1024 * first_weights(shifted) - 2**20, 0)
        plain.breed()
        shifted.breed()
    np.testing.assert_array_equal(first_weights(plain), first_weights(shifted))


def test_each_genome_joins_the_first_species_that_is_near_enough():
    settings = {"population": 40, "threshold": 1.5, "connect_rate": 0.2, "split_rate": 0.1}
    population, representatives = population_with(**settings), []
    for _ in range(6):
        genomes = [genes_of(population.brood, index) for index in range(40)]
        threshold, members = population.selection.threshold, [[] for _ in representatives]
        for index, genome in enumerate(genomes):
            near = [
                twins.distance(genome, one, resolve("lc-f")) < threshold for one in representatives
            ]
            if True not in near:
                representatives.append(genome)
                members.append([])
            members[[*near, True].index(True)].append(index)
        fitness = first_weights(population) + 3
        population.judge(fitness, 0)
        assert population.selection.count > 1
        for species, indices in enumerate(members):
            assert (population.selection._membership[indices] == species).all()
        representatives = [genomes[max(one, key=fitness.__getitem__)] for one in members if one]
        population.breed()


def test_shares_survivors_and_elites_follow_the_paper():
    population = population_with(population=200, threshold=1.8)
    fitness = np.random.default_rng(0).uniform(1, 2, 200) * (first_weights(population) + 3)
    population.judge(fitness, 0)
    membership = population.selection._membership.copy()
    population.breed()
    parents, unchanged, _ = population.parents
    means = np.bincount(membership, fitness) / np.bincount(membership)
    assert len(means) > 3
    for species, mean in enumerate(means):
        members = sorted(np.flatnonzero(membership == species), key=lambda one: -fitness[one])
        children = membership[parents] == species
        assert abs(children.sum() - 200 * mean / means.sum()) <= 1
        assert set(parents[children]) <= set(members[: max(1, round(0.4 * len(members)))])
        assert parents[children & unchanged].tolist() == members[: int(children.sum() > 5)]


def test_a_stagnant_species_dwindles_unless_it_holds_the_best():
    frozen = dict.fromkeys(twins.RATES, 0.0) | {"weight_share": 0.0, "threshold_step": 0.0}
    population = population_with(population=100, threshold=1.8, stagnation=8, **frozen)
    largest = []
    for _ in range(18):
        population.judge(first_weights(population) + 100, 0)
        population.breed()
        largest.append(population.selection._species["offspring"].max())
    assert max(largest[:8]) < 60
    assert largest[-1] > 90


def test_species_ranges_are_the_papers():
    assert [species_range(size) for size in (100, 150, 1000)] == [(2, 8), (3, 9), (35, 45)]


@pytest.mark.parametrize("selection", ["rank", "tournament"])
def test_rank_and_tournament_odds_fall_in_a_line_from_twice_the_average(selection):
    population = population_with(selection=selection, population=20_010)
    fitness = np.random.default_rng(0).permutation(20_010) * 1.0
    population.judge(fitness, 0)
    population.breed()
    parents, unchanged, _ = population.parents
    assert fitness[parents[unchanged]].tolist() == list(range(20_009, 19_999, -1))
    tenths, _ = np.histogram(fitness[parents[~unchanged]], 10, (0, 20_010))
    assert tenths / 2000 == pytest.approx(
        np.arange(0.1, 2, 0.2), abs=0.01 if selection == "rank" else 0.08
    )


@pytest.mark.parametrize("selection", ["species", "rank"])
def test_mates_are_drawn_at_the_crossover_chance_and_are_never_the_fitter(selection):
    population = population_with(selection=selection, population=5000, crossover_chance=0.3)
    population.judge(fitness := first_weights(population), 0)
    population.breed()
    parents, _, mates = population.parents
    assert (parents != mates).mean() == pytest.approx(0.3, abs=0.03)
    assert (fitness[parents] >= fitness[mates]).all()
