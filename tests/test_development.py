import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

from neatfields.encodings.fields.stock import genes_of
from neatfields.model import Network
from neatfields.shapes import Interface

INTERFACES = [
    Interface.of(3, 2, bias=0.5),
    Interface.of((5, 4), (3, 7)),
    Interface.of({"eye": (4, 4, 2), "speed": 2}, {"legs": (1, 5, 2), "horn": 1}),
]


def network_of(encoding, brood, index, interface):
    developed = encoding.develop(brood, np.array([index]))
    return Network(developed, interface, encoding.stored(brood, index))


@pytest.mark.parametrize("preset", ["lc-fr", "lfd1", "lfd2", "lfd3", "lfd4", "lfd5"])
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(INTERFACES), st.booleans(), st.booleans())
def test_a_developed_network_does_what_its_genome_says(preset, seed, interface, recurrent, fields):
    walk = twins.lineage(
        interface,
        seed,
        25,
        preset=preset,
        rate=0.06,
        recurrent=recurrent,
        fields=fields,
        weight_limit=0.5,
    )
    encoding, brood = twins.last(walk)
    network = network_of(encoding, brood, 0, interface)
    observations = np.random.default_rng(seed).normal(size=(4, interface.inputs.size))
    expected = twins.run_genome(genes_of(brood, 0), interface, observations, recurrent)
    for observation, outputs in zip(observations, expected, strict=True):
        got = network.step(interface.inputs.unflatten(observation))
        np.testing.assert_allclose(interface.outputs.flatten(got), outputs, atol=2e-5)
    assert network.connections <= brood.headers["developed_links"][0]
    assert network.neurons <= brood.headers["developed_neurons"][0]


def test_a_network_is_the_same_whatever_it_is_developed_with():
    interface = INTERFACES[2]
    encoding, brood = twins.last(twins.lineage(interface, 1, 30, rate=0.06))
    together = encoding.develop(brood, np.arange(6))
    alone = [twins.file.stored(encoding.develop(brood, np.array([index]))) for index in range(6)]
    expected = twins.batch(alone, interface.inputs.size, interface.outputs.size)
    for got, wanted in zip(together[2:], expected[2:], strict=True):
        np.testing.assert_array_equal(got[: len(wanted)], wanted)


@pytest.mark.parametrize("recurrent", [True, False])
def test_neurons_that_reach_no_output_are_left_out(recurrent):
    interface = Interface.of(2, 2)
    encoding, brood = twins.last(twins.lineage(interface, 0, 0, recurrent=recurrent))
    brood.connections["enabled"][brood.headers["connection_count"][0] - 1] = False
    network = network_of(encoding, brood, 0, interface)
    assert (network.neurons, network.connections) == (1, 3)
    assert network.step([1, 1])[1] == 0
