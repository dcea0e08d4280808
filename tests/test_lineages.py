import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from test_development import INTERFACES

import neatfields as nf
from neatfields.encodings.fields import file
from neatfields.encodings.fields.genome import CONNECTION
from neatfields.presets import resolve
from neatfields.search import checkpoint
from neatfields.search.lineages import builder, lineage, selection, structure
from neatfields.search.lineages.strategy import Draws, Strategy, learn, sample
from neatfields.settings import RATES

seeds = st.integers(0, 10**6)
SHAPES = [*INTERFACES, nf.task("large-square", size=9).interface, nf.task("arm").interface]


@pytest.fixture
def impatient(monkeypatch):
    """Lineages that stall every other generation."""
    monkeypatch.setattr(lineage, "EPOCH_GENERATIONS", 1)
    monkeypatch.setattr(lineage, "EPOCH_SAMPLES_PER_WEIGHT", 0)
    monkeypatch.setattr(lineage, "EPOCH_PART_OF_AGE", 0)
    monkeypatch.setattr(selection, "FIRST_SCOUT", 16)


def drawn(strategy, members, generation=0):
    count = len(strategy.centre)
    draws, children = Draws.with_room(members, count), np.zeros(members * count, CONNECTION)
    sample(strategy, draws, np.zeros(count, CONNECTION), 1e3, 0, generation, 0, children)
    return draws, children["weight"].reshape(members, count).astype(float)


def learned(strategy, draws, fitness):
    """The update in matrix form."""
    rates, count = draws.rates[0], len(strategy.centre)
    signed = np.stack([draws.noise, -draws.noise], 1).reshape(-1, count)[: len(fitness)]
    ranked, equal = draws.rank_weights, fitness[:, None] == np.sort(fitness)[::-1]
    better, both = (equal @ one / equal.sum(1) for one in (ranked.clip(0), ranked))
    pairs = np.arange(len(fitness)) // 2
    pulls = np.bincount(pairs, better * (-1) ** np.arange(len(fitness)))
    spreads = np.bincount(pairs, both)
    spreads *= np.where(spreads < 0, np.minimum(count / (draws.noise**2).sum(1), 1.5), 1)

    shape = strategy.shape if strategy.is_full else np.diag(strategy.shape[:, 0])
    centre = strategy.centre + strategy.size * (better @ signed @ shape)
    gain = np.sqrt(rates["path"] * (2 - rates["path"]) / (pulls @ pulls))
    path = (1 - rates["path"]) * strategy.path + gain * better @ signed
    change = rates["rank_one"] * (np.outer(path, path) - np.eye(count))
    change += rates["rank_many"] * (draws.noise.T * spreads) @ draws.noise
    shape = shape + change / 2 @ shape if strategy.is_full else strategy.shape
    shape = shape * np.exp(rates["axes"] / 2 * spreads @ (draws.noise**2 - 1))[:, None]
    growth = np.exp(min(1, rates["path"] / 2 * (path @ path / count - 1)))
    return centre, shape, path, np.minimum(strategy.size * growth, 1)


@given(seeds, st.sampled_from([3, 8, 24]), st.sampled_from([2, 7, 300]))
def test_the_kernels_agree_with_the_matrix_form(seed, members, count):
    generator = np.random.default_rng(seed)
    strategy = Strategy.around(generator.normal(size=count), generator.uniform(0.1, 1, count))
    for generation in range(3):
        draws, weights = drawn(strategy, members, generation)
        np.testing.assert_allclose(weights[0], strategy.centre, atol=1e-6)
        np.testing.assert_allclose(weights[1] + weights[2], 2 * strategy.centre, atol=1e-5)
        fitness = np.append(-1.0, generator.integers(5, size=members - 2))
        expected = learned(strategy, draws, fitness)
        learn(strategy, draws, fitness, fitness.argsort(), 1e3)
        for got, wanted in zip(strategy, expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-12)


def test_a_strategy_finds_the_floor_of_a_narrow_slanted_valley():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))[0] * np.logspace(0, 3, 8)
    strategy = Strategy.around(np.ones(8), np.ones(8))
    for generation in range(250):
        draws, weights = drawn(strategy, 24, generation)
        fitness = -np.square(weights[1:] @ turn).sum(1)
        learn(strategy, draws, fitness, fitness.argsort(), 1e3)
    assert abs(strategy.centre).max() < 1e-5


def numbered(genes):
    for kind in genes:
        kind["id"] = np.arange(len(kind))
    return genes


@settings(max_examples=25)
@given(seeds, st.sampled_from(SHAPES), st.booleans())
def test_growth_keeps_the_invariants_and_the_behaviour(seed, interface, recurrent):
    generator, chosen = np.random.default_rng(seed), resolve(recurrent=recurrent)
    genes = structure.fresh(interface, chosen, generator, seed % 3)
    noise = generator.normal(size=len(genes.connections))
    genes.connections["weight"] = 0.3 * structure.scales(genes) * noise
    observations = generator.normal(size=(3, interface.inputs.size))

    def outputs(genes):
        stored = file.stored(numbered(genes), recurrent)
        network = nf.Network(None, interface, stored).resized()  # Which checks the invariants.
        steps = (network.step(interface.inputs.unflatten(row)) for row in observations)
        return [interface.outputs.flatten(step) for step in steps]

    expected = list(twins.run_genome(genes, interface, observations, recurrent))
    np.testing.assert_allclose(outputs(genes), expected, atol=2e-5)
    larger, kept = structure.grown(builder.refined(genes)[0], chosen, generator)
    assert len(larger.connections) > len(kept)
    np.testing.assert_allclose(outputs(larger), expected, atol=2e-5)


def told(change, generations=120, **changes):
    search, answers = nf.Search(2, 1, seed=3, **changes), []
    for _ in range(generations):
        networks = search.ask()
        answers.append(networks.step(np.ones((len(networks), 2)))[:, 0].astype(float))
        search.tell(change(-np.round(8 * abs(answers[-1] - 0.3))))
    return np.array(answers), search


def test_the_offset_and_scale_of_fitness_change_nothing():
    answers, search = told(lambda fitness: fitness)
    assert search.history[-1].census[0][0] > 1
    for change in (lambda x: x * 2.0**-60, lambda x: 1024 * x - 2.0**40, lambda x: 3 * x + 100):
        np.testing.assert_array_equal(told(change)[0], answers)
    np.testing.assert_array_equal(told(np.negative, minimize=True)[0], answers)


@pytest.mark.parametrize(("population", "lineages"), [(3, 1), (24, 1), (150, 3), (1000, 9)])
def test_a_large_population_is_parted_into_lineages(population, lineages, impatient):
    for row in told(np.zeros_like, 8, population=population)[1].history:
        assert (row.species, sum(size for _, size in row.census)) == (lineages, population)


def test_scouts_get_a_turn_beside_a_lineage_that_never_stalls():
    search = nf.Search(2, 1, seed=0)
    for generation in range(330):
        search.tell(np.full(len(search.ask()), float(generation)))
    lineages = [[number for number, _ in row.census] for row in search.history]
    assert lineages == [[0]] * 128 + [[0, 1]] * 64 + [[0]] * 64 + [[0, 2]] * 64 + [[0]] * 10


@pytest.mark.parametrize("task", ["recall", "arm", nf.task("area-borders", size=6)])
def test_a_resume_is_exact_through_every_kind_of_renewal(task, impatient, tmp_path):
    chosen = {"seed": 0, "population": 50, "keep_going": True}
    nf.evolve(task, generations=20, out=tmp_path / "whole", **chosen)
    nf.evolve(task, generations=1, out=tmp_path / "parts", **chosen)
    for generations in range(2, 21):
        nf.resume(tmp_path / "parts", generations=generations)
    whole, parts = (
        checkpoint.read(tmp_path / name / "checkpoint.msgpack") for name in ("whole", "parts")
    )
    assert (parts.selection, parts.brood) == (whole.selection, whole.brood)
    assert np.frombuffer(whole.selection["origins"]["spent"]).all()


@pytest.mark.parametrize("limits", [{"neuron_limit": 4}, {"connection_limit": 500}])
def test_no_network_passes_the_size_limits(limits, impatient):
    search = nf.Search((8, 8), 2, seed=0, **limits)
    for _ in range(20):
        network = search.ask()[0]
        assert network.neurons <= limits.get("neuron_limit", np.inf)
        assert network.connections <= limits.get("connection_limit", np.inf)
        search.tell(np.zeros(24))


@pytest.mark.parametrize("other", ["neat", "lc-fr", "lfd3", "lfd4", "lfd5"])
def test_champions_pass_between_the_default_and_the_papers_presets(other, impatient):
    task, brief = nf.task("area-borders", size=6, seed=0), {"seed": 0, "generations": 12}
    busy = {name: 0.06 for name in RATES if name != "self_connect_rate"}
    ours = nf.evolve(task, **brief)
    theirs = nf.evolve(task, preset=other, start=ours, population=20, **brief, **busy)
    again = nf.Search((6, 6), 4, start=[ours, theirs], seed=0)
    assert [task.score(again.ask()[index]) for index in (0, 12)] == [
        ours.best_fitness,
        theirs.best_fitness,
    ]
    for _ in range(12):
        file.restored(again.ask()[0].genome)
        again.tell(np.zeros(24))


def test_a_champion_with_the_papers_patterns_grows_without_offsets(impatient):
    task = nf.task("area-borders", size=6)
    start = nf.evolve(task, preset="lfd1", detector_rate=0.5, seed=0, generations=5)
    genes = file.restored(start.best.genome)
    assert genes.connections["pattern"].any()
    for seed in range(5):
        larger = structure.grown(genes, resolve(), np.random.default_rng(seed))[0]
        file.restored(file.stored(numbered(larger), True))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"split_rate": 0.1}, "no use for 'split_rate'"),
        ({"survival": 0.5}, "no use for 'survival'"),
        ({"encoding": "hyperneat"}, "no use for 'encoding'"),
        ({"population": 2}, "at least 3"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(changes, message):
    with pytest.raises(nf.InputError, match=message):
        nf.evolve("xor", **changes)


@pytest.mark.parametrize(
    ("task", "most"), [("double-pole-no-velocity", 2000), ("xor", 5000), ("six-textures", 5000)]
)
def test_the_default_needs_few_evaluations(task, most):
    assert all(nf.evolve(task, seed=seed, evaluations=most).solved for seed in range(3))
