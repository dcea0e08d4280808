"""Ask and tell."""

import pickle

import numpy as np
import pytest

import neatfields as nf

ENCODINGS = ["default", "neat", "neon", "hyperneat"]
BUSY = {"split_rate": 0.2, "connect_rate": 0.2}


def grown(inputs=3, outputs=2, preset="lc-f", **settings):
    is_default, generator = preset == "default", np.random.default_rng(0)
    settings |= {} if is_default else BUSY
    search = nf.Search(inputs, outputs, preset=preset, population=30, seed=0, **settings)
    for _ in range(70 if is_default else 8):
        search.tell(generator.random(len(search.ask())))
    return search


@pytest.mark.parametrize("preset", ENCODINGS)
def test_stepping_together_equals_stepping_each_and_skips_the_dead(preset):
    networks, generator = grown(preset=preset).ask(), np.random.default_rng(1)
    for tick in range(6):
        observations, alive = generator.normal(size=(30, 3)), generator.random(30) < 0.7
        observations[~alive] = np.nan
        expected = [networks[i].step(observations[i]) if alive[i] else [0, 0] for i in range(30)]
        np.testing.assert_array_equal(networks.step(observations, alive), expected)
        if tick == 3:
            networks.reset(alive)


def test_fields_keep_their_shapes():
    networks = nf.Search({"eye": (9, 9), "speed": 2}, (9, 9), population=4).ask()
    seen = {"eye": np.random.default_rng(0).random((4, 9, 9)), "speed": np.ones((4, 2))}
    alone = networks[-1].step({name: rows[-1] for name, rows in seen.items()})
    np.testing.assert_array_equal(networks.step(seen)[3], alone)


def test_a_copy_has_its_own_state_and_a_network_can_be_saved_before_tell(tmp_path):
    network = max(grown().ask(), key=lambda one: one.connections)
    first = network.step((1, 2, 3))
    assert network.step((1, 2, 3)).tolist() != first.tolist()
    network.save(tmp_path / "player.json")
    for same in (
        network.copy(),
        nf.load(tmp_path / "player.json"),
        pickle.loads(pickle.dumps(network)),
    ):
        assert same.step(np.array([1, 2, 3], np.uint8)).tolist() == first.tolist()
        assert same.genome == network.genome


@pytest.mark.parametrize(
    ("fitness", "message"),
    [
        ([1, 2, float("nan")], "network 2 has the fitness nan"),
        (np.array([1, np.inf, 3]), "network 1 has the fitness"),
        ([None, 2, 3], "network 0 has the fitness None"),
        ([1, "2", 3], "network 1 has the fitness '2'"),
        ([1, [2, 3], 3], "network 1"),
        ([1, 2], "expected 3 fitness values, one for each network, got 2"),
        (5, "expected a list of 3"),
        ({0: 1, 1: 1, 2: 1}, "got dict"),
    ],
)
def test_bad_fitness_is_named_and_changes_nothing(fitness, message):
    search, untroubled = (nf.Search(2, 1, population=3, seed=0) for _ in range(2))
    search.ask(), untroubled.ask()
    with pytest.raises(nf.InputError, match=message):
        search.tell(fitness)
    search.tell(value for value in (1, np.float32(2), True))
    untroubled.tell([1, 2, 1])
    assert [one.genome for one in search.ask()] == [one.genome for one in untroubled.ask()]


def test_the_order_of_ask_and_tell_is_enforced():
    search = nf.Search(2, 1, population=3)
    with pytest.raises(nf.InputError, match="call `ask` and `tell` first"):
        _ = search.best
    with pytest.raises(nf.InputError, match="call `ask`"):
        search.tell([0, 0, 0])
    assert search.ask() is search.ask()
    search.tell([0, 0, 0])
    with pytest.raises(nf.InputError, match="call `ask`"):
        search.tell([0, 0, 0])
    assert search.generation == 1


@pytest.mark.parametrize(
    ("observations", "alive", "message"),
    [
        (np.zeros((4, 3)), None, r"shape \(5, 3\), got \(4, 3\)"),
        (np.zeros(3), None, r"shape \(5, 3\), got \(3,\)"),
        (np.full((5, 3), np.nan), [False, True, True, True, True], r"nan at \(1, 0\)"),
        (np.zeros((5, 3)), [0, 2], "alive as 5 booleans"),
    ],
)
def test_bad_observations_are_refused(observations, alive, message):
    with pytest.raises(nf.InputError, match=message):
        nf.Search(3, 1, population=5).ask().step(observations, alive)


@pytest.mark.parametrize(
    "shapes", [(0, 1), (2, -1), ((2, 2, 2, 2), 1), (2.5, 1), ({}, 1), ("4", 1)]
)
def test_bad_shapes_are_refused(shapes):
    with pytest.raises(nf.InputError, match="puts cannot be"):
        nf.Search(*shapes)


def test_the_best_ever_told_is_kept():
    search = nf.Search(2, 1, population=10, preset="lc-f", seed=0, stagnation=1)
    lucky = search.ask()[7].genome
    search.tell(np.eye(10)[7])
    for _ in range(20):
        search.tell(-np.arange(len(search.ask())))
    assert (search.best_fitness, search.best.genome) == (1, lucky)


@pytest.mark.parametrize("preset", ["default", "neat", "neon-rank"])
def test_minimizing_is_maximizing_the_negative(preset):
    shared = {"preset": preset, "population": 40, "seed": 0}
    shared |= {} if preset == "default" else {"stagnation": 2}
    down, up = (
        nf.Search(1, 1, minimize=True, goal=1e-3, **shared),
        nf.Search(1, 1, goal=-1e-3, **shared),
    )
    for _ in range(25):
        errors = abs(down.ask().step(np.ones((40, 1)))[:, 0] - 0.3)
        down.tell(errors)
        up.tell(-abs(up.ask().step(np.ones((40, 1)))[:, 0] - 0.3))
        assert (down.best_fitness, down.solved) == (-up.best_fitness, up.solved)
    assert down.solved
    assert down.best.genome == up.best.genome


def test_inputs_in_the_hundreds_are_learnt_and_the_scaling_is_saved(tmp_path):
    rows = np.random.default_rng(0).uniform(200, 800, (30, 2))
    wanted = (rows[:, 0] - rows[:, 1]) / 1000

    def fitness(network):
        return -np.square(network.predict(rows)[:, 0] - wanted).mean()

    search = nf.Search(2, 1, seed=0, population=60)
    for _ in range(60):
        search.tell([fitness(network) for network in search.ask()])
    search.best.save(tmp_path / "model.json")
    assert fitness(nf.load(tmp_path / "model.json")) == search.best_fitness > -0.05 * wanted.var()
    assert fitness(nf.Search(2, 1, start=tmp_path / "model.json").ask()[0]) == search.best_fitness


def test_all_cells_of_a_uint8_image_share_one_scaling():
    search = nf.Search((4, 4), 1, population=3)
    images = np.arange(48, dtype=np.uint8).reshape(3, 4, 4) * 5
    search.tell(search.ask().step(images)[:, 0])
    scaling = search.ask().interface.input_scaling
    assert (set(scaling.offsets), set(scaling.scales)) == ({0}, {235})


@pytest.mark.parametrize("preset", ENCODINGS)
def test_acyclic_networks_answer_in_one_step(preset):
    for network in grown(preset=preset, recurrent=False).ask():
        network.step([5, -1, 2])
        assert (
            network.step([1, 0, 1]).tolist() == network.predict([[1, 0, 1]], settle=1)[0].tolist()
        )


@pytest.mark.parametrize("preset", ENCODINGS)
@pytest.mark.parametrize("shape", [3, (2, 2)])
def test_outputs_apply_the_output_activation(preset, shape):
    networks = grown(
        shape, preset=preset, output_activation="sigmoid", activations=("relu", "sine")
    ).ask()
    outputs = networks.step(np.random.default_rng(0).normal(size=(30, *np.atleast_1d(shape))))
    assert 0 <= outputs.min() < 0.5 < outputs.max() <= 1
