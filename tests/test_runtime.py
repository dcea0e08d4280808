from typing import NamedTuple

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st

from neatfields.compiled.lanes import lane_array, load, store
from neatfields.network import file, runtime
from neatfields.network.strips import Strips
from neatfields.network.trials import Phase, Trials
from neatfields.shapes import Interface
from neatfields.tasks.base import never
from neatfields.tasks.control import play, set_lane

seeds = st.integers(0, 10**6)
activation_sets = st.sampled_from([("tanh",), tuple(twins.ACTIVATIONS)])


def stepped_alone(stored, observations, outputs):
    network = file.restored(stored, len(observations[0]), outputs)
    state, result = lane_array(2 * len(stored.neurons), 1), lane_array(outputs, 1)
    for observation in observations:
        runtime.step(network, 0, np.array(observation, np.float32).view(state.dtype), state, result)
        yield result["lanes"][:, 0].copy()


@given(seeds, activation_sets)
def test_a_step_equals_its_twin(seed, activations):
    generator = np.random.default_rng(seed)
    stored = twins.random_network(generator, 3, 2, activations)
    observations = generator.normal(size=(5, 3))
    state = np.zeros(len(stored.neurons))
    for observation, got in zip(observations, stepped_alone(stored, observations, 2), strict=True):
        expected, state = twins.step(stored, observation, state)
        np.testing.assert_allclose(got, expected, atol=1e-5, rtol=1e-5)


@given(seeds, activation_sets, st.sampled_from([1, 3, 4, 7, 16, 21, 75, 98]), st.integers(1, 12))
def test_trials_equal_stepping_alone_bit_for_bit(seed, activations, episodes, count):
    generator = np.random.default_rng(seed)
    stored = [twins.random_network(generator, 3, 2, activations, 1.5) for _ in range(count)]
    phases = [
        Phase(generator.normal(size=(episodes, 3)), steps, read)
        for steps, read in [(1, True), (4, False), (20, True)]
    ]
    responses = Trials(phases).responses(twins.batch(stored, 3, 2))
    for network, response in zip(stored, responses, strict=True):
        for episode in {0, episodes // 2, episodes - 1}:
            shown = [phase.inputs[episode] for phase in phases for _ in range(phase.steps)]
            outputs = list(stepped_alone(network, shown, 2))
            np.testing.assert_array_equal(response[:, :, episode], [outputs[0], outputs[-1]])


class Tally(NamedTuple):
    """Counts steps, and ends once the outputs' sizes add up to the episode's budget."""

    budgets: np.ndarray

    def reset(self, state, lane, episode):
        set_lane(state, 0, lane, 0.0)
        set_lane(state, 1, lane, self.budgets[episode])

    def observe(self, state, inputs):
        store(inputs, 0, load(state, 0) * 0.125)
        store(inputs, 1, load(state, 1))

    def act(self, state, outputs):
        store(state, 0, load(state, 0) + 1.0)
        store(state, 1, load(state, 1) - abs(load(outputs, 0)))
        return load(state, 1) < 0.0

    def score(self, state, lane, steps, ended):
        return state[1].lanes[lane]


@given(seeds, activation_sets, st.integers(1, 30), st.integers(1, 3))
def test_a_lane_equals_its_network_alone_bit_for_bit(seed, activations, count, episodes):
    generator = np.random.default_rng(seed)
    stored = [twins.random_network(generator, 2, 1, activations) for _ in range(count)]
    budgets = generator.uniform(1, 8, episodes)
    outcomes = play(Tally(budgets), 2, twins.batch(stored, 2, 1), episodes, 25, never)
    for index, episode in np.ndindex(count, episodes):
        left, seen = budgets[episode], [[0.0, budgets[episode]]]
        for (output,) in stepped_alone(stored[index], seen, 1):
            left -= abs(float(output))
            if left < 0 or len(seen) == 25:
                break
            seen.append([len(seen) / 8, left])
        assert outcomes.scores[index, episode] == left
        assert outcomes.steps[index, episode] == len(seen)


@pytest.mark.parametrize("activation", ["identity", "relu", "absolute"])
def test_feedback_stays_finite(activation):
    neuron = file.Row(activation, 1.0, neurons=[(0, "old", 3.0)])
    stored = file.StoredNetwork([neuron], [file.Row("identity", 0.0, neurons=[(0, "new", 3.0)])])
    assert twins.last(stepped_alone(stored, np.zeros((200, 1)), 1)) == 1e9


@given(seeds, activation_sets, st.integers(1, 40))
def test_strips_equal_stepping_alone_on_irregular_networks(seed, activations, outputs):
    generator = np.random.default_rng(seed)
    stored = twins.random_network(generator, 5, outputs, activations, most_neurons=60)
    observations = generator.normal(size=(4, 5)).astype(np.float32)
    strips = Strips.of(
        twins.batch([twins.random_network(generator, 5, outputs), stored], 5, outputs), 1
    )
    got = [strips.hold(observation, 1) for observation in observations]
    np.testing.assert_array_equal(got, list(stepped_alone(stored, observations, outputs)))


@given(seeds, st.sampled_from(["lc-fr", "lfd1", "lfd5"]), st.booleans())
def test_one_episode_on_large_fields_equals_the_same_episode_in_a_batch(seed, preset, recurrent):
    interface = Interface.of((9, 23, 2), (9, 23))
    sized = {"initial_size": (9, 23), "recurrent": recurrent}
    encoding, brood = twins.last(twins.lineage(interface, seed, 12, 2, preset, 0.06, **sized))
    networks = encoding.develop(brood, np.arange(2))
    images = np.random.default_rng(seed).random((2, 2, interface.inputs.size))
    one, two = (
        Trials([Phase(images[0, :count], 3), Phase(images[1, :count], 20)]).responses(networks)
        for count in (1, 2)
    )
    np.testing.assert_array_equal(one, two[..., :1])
