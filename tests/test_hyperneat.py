import numpy as np
import pytest
import twins
from test_development import network_of

import neatfields as nf
from neatfields.encodings.fields.stock import genes_of
from neatfields.shapes import Interface

_STRUCTURE = {"split_rate": 0.2, "connect_rate": 0.2, "global_connect_rate": 0.2}


def grown(interface, seed, preset="hyperneat", **changes):
    """A network, and its pattern network as a function from a question to a weight."""
    encoding, brood = twins.last(
        twins.lineage(interface, seed, 10, 2, preset, **_STRUCTURE | changes)
    )
    pattern = twins.file.stored(super(type(encoding), encoding).develop(brood, np.array([0])))

    def weight(*question):
        state = np.zeros(len(pattern.neurons))
        for _ in range(20 if preset == "hyperneat-recurrent" else 1):
            (answer,), state = twins.step(pattern, question, state)
        return np.sign(answer) * 3 * max(abs(answer) - 0.2, 0) / 0.8

    return network_of(encoding, brood, 0, interface), weight


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("preset", "recurrent"),
    [("hyperneat", True), ("hyperneat", False), ("hyperneat-recurrent", True)],
)
def test_a_line_joins_every_neuron_to_all_neurons_and_inputs(seed, preset, recurrent):
    interface = Interface.of(3, 2, bias=0.5, hidden_neurons=2)
    # Small weights, so that no chaos in a recurrent pattern network can blow up rounding.
    network, weight = grown(interface, seed, preset, recurrent=recurrent, initial_weights=0.4)
    numbers = np.linspace(-1, 1, 8)
    matrix = np.array([[weight(source, sink) for source in numbers] for sink in numbers[4:]])
    if not recurrent:
        matrix[:, 4:] = np.triu(matrix[:, 4:], 1)
    state = np.zeros(4)
    for observation in np.random.default_rng(0).normal(size=(3, 3)):
        for _ in range(1 if recurrent else 4):
            state = np.tanh(matrix @ [0.5, *observation, *state])
        np.testing.assert_allclose(network.step(observation), state[:2], atol=1e-3)


def sheet(height, width):
    return [(x, y) for y in np.linspace(-1, 1, height) for x in np.linspace(-1, 1, width)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("hidden", [(), ((2, 3),)])
def test_sheets_feed_forward_with_weights_from_their_places(seed, hidden):
    network, weight = grown(Interface.of((3, 4), (2, 2)), seed, hidden_sheets=hidden)
    image = np.random.default_rng(0).normal(0, 0.2, size=(3, 4))
    layers, values = [sheet(*shape) for shape in [(3, 4), *hidden, (2, 2)]], image.ravel()
    depths = np.linspace(-1, 1, 1 + len(layers))
    for index in range(len(layers) - 1):
        sources = [(0, 0, -1), *((x, y, depths[index + 1]) for x, y in layers[index])]
        depth = [depths[index + 2]] * len(hidden)
        matrix = [
            [weight(x1, y1, x2, y2, x1 - x2, y1 - y2, z1, *depth) for x1, y1, z1 in sources]
            for x2, y2 in layers[index + 1]
        ]
        values = np.tanh(np.dot(matrix, [1, *values]))
    np.testing.assert_allclose(network.step(image).ravel(), values, atol=1e-3)


def test_pattern_neurons_take_the_four_functions_equally():
    _, brood = twins.last(twins.lineage(Interface.of(2, 1), 0, 0, 1000, "hyperneat"))
    codes = [genes_of(brood, index).neurons["activation"][-1] for index in range(1000)]
    assert np.bincount(codes)[[0, 4, 5, 6]] / 1000 == pytest.approx([0.25] * 4, abs=0.04)


def test_it_solves_the_single_pole_and_its_model_loads(tmp_path):
    result = nf.evolve("single-pole", preset="hyperneat", seed=0, out=tmp_path)
    loaded = nf.load(tmp_path / "best.json")
    assert result.task.score(loaded) == 100_000
    assert loaded.genome == result.best.genome


def test_a_huge_substrate_is_refused():
    with pytest.raises(nf.InputError, match="limit is 10,000,000"):
        nf.evolve(nf.task("large-square", size=84), preset="hyperneat")
