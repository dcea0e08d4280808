import functools
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import neatfields as nf

SMALL = {"seed": 0, "population": 12, "generations": 2}

SPACES = {
    "box": spaces.Box(
        np.float32([-5, 0, -np.inf, 2, -np.inf]), np.float32([300, np.inf, 1, 2.5, np.inf])
    ),
    "scalar": spaces.Box(-1, 1, ()),
    "whole": spaces.Box(-3, 40, (2,), np.int32),
    "image": spaces.Box(0, 255, (5, 4, 3), np.uint8),
    "frames": spaces.Box(0, 1, (2, 6, 7), bool),
    "discrete": spaces.Discrete(3, start=-5),
    "multi-discrete": spaces.MultiDiscrete([[2, 3], [4, 2]], start=[[1, 1], [-2, 0]]),
    "binary": spaces.MultiBinary([2, 3]),
    "nested": spaces.Dict(
        b=spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (2, 2))]), a=spaces.MultiBinary(2)
    ),
}


class Toy(gymnasium.Env):
    """Checks each action, and never ends by itself unless it is given a length."""

    def __init__(self, observations, actions, length=None, seeds=None):
        self.observation_space, self.action_space = observations, actions
        self.length, self.seeds = length, [] if seeds is None else seeds

    def reset(self, *, seed=None, options=None):
        self.seeds.append(seed)
        self.left = self.length or np.inf
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        self.left -= 1
        return self.observation_space.sample(), 1, self.left == 0, False, {}


@pytest.mark.parametrize("name", SPACES)
@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize("preset", ["default", "neon", "hyperneat"])
def test_every_space_works_on_both_sides(name, vector, preset):
    if vector and name == "scalar":
        # SyncVectorEnv itself hands on NumPy numbers, at which a Box warns.
        warnings.filterwarnings("ignore", ".*Casting input x")
    make = functools.partial(Toy, SPACES[name], SPACES[name], length=2)
    source = SyncVectorEnv([make] * 7) if vector else make
    result = nf.evolve(source, preset=preset, **SMALL | {"generations": 1, "population": 4})
    assert result.best_fitness == 2
    assert SPACES[name].contains(result.task.act(result.best, SPACES[name].sample()))


def interface_of(observations, actions=SPACES["discrete"], **parameters):
    return nf.task(Toy(observations, actions), **parameters).interface


def test_images_become_fields():
    assert interface_of(SPACES["image"]).inputs.described == (5, 4, 3)
    assert interface_of(SPACES["frames"]).inputs.described == (6, 7, 2)
    assert set(interface_of(SPACES["image"]).input_scaling.scales) == {255}
    assert interface_of(SPACES["nested"]).inputs.described == {
        "a": (2,),
        "b.0": (2,),
        "b.1": (2, 2),
    }


def test_wide_bounds_around_zero_shrink_only_to_five():
    space = spaces.Box(np.float32([-30, -8, -30, -0.1]), np.float32([30, 8, 10, 0.1]))
    assert interface_of(space).input_scaling.scales == pytest.approx([6, 1, 20, 0.1])


def test_downscaling_averages_blocks_and_choices_are_one_hot():
    task = nf.task(
        Toy(spaces.Tuple([spaces.Box(0, 99, (3, 4)), SPACES["discrete"]]), SPACES["discrete"]),
        downscale=2,
    )
    inputs = task._codec.inputs_of_each([(np.arange(12).reshape(3, 4), -4)])
    assert inputs.tolist() == [[2.5, 4.5, 8.5, 10.5, 0, 1, 0]]


def test_outputs_span_a_boxs_bounds():
    scaling = interface_of(SPACES["discrete"], SPACES["box"]).output_scaling
    assert np.subtract(scaling.offsets, scaling.scales).tolist() == [-5, 0, -1, 2, -1]
    assert np.add(scaling.offsets, scaling.scales).tolist() == [300, 2, 1, 2.5, 1]


def test_genomes_share_a_generations_episodes_and_get_new_ones_in_the_next():
    seeds, ends = [], []
    task = nf.task(Toy(SPACES["box"], SPACES["discrete"], seeds=seeds), episodes=2, steps=3)
    result = nf.evolve(task, callback=lambda _: ends.append(len(seeds)), **SMALL)
    first, validation, second = seeds[:24], seeds[24 : ends[0]], seeds[ends[0] :][:24]
    assert (first, second) == (first[:2] * 12, second[:2] * 12)
    assert len({*first, *second, *validation}) == 2 + 2 + 100
    assert (result.best_fitness, result.steps) == (3, 3 * len(seeds))


def mean_return(result, name, seeds):
    environment, total = gymnasium.make(name), 0.0
    for seed in seeds:
        (observation, _), over = environment.reset(seed=seed), False
        result.best.reset()
        while not over:
            action = result.task.act(result.best, observation)
            observation, reward, terminated, truncated, _ = environment.step(action)
            total, over = total + reward, terminated or truncated
    return total / len(seeds)


def test_cart_pole_is_solved_on_episodes_that_the_search_never_saw():
    result = nf.evolve("gym:CartPole-v1", seed=1)
    assert result.solved
    assert result.task.score(result.best) >= 475
    assert mean_return(result, "CartPole-v1", range(20)) >= 450


@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_way_to_play_gives_what_a_plain_loop_gives(mode):
    make = functools.partial(gymnasium.make, "CartPole-v1", max_episode_steps=40)
    recurrent = SMALL | {"keep_going": True}
    pooled = nf.evolve(make, **recurrent)
    vectored = nf.evolve(
        nf.task(SyncVectorEnv([make] * 5, autoreset_mode=mode), steps=40), **recurrent
    )
    assert (pooled.best.genome, pooled.steps) == (vectored.best.genome, vectored.steps)
    assert pooled.best_fitness == vectored.best_fitness


def test_the_fitness_is_the_mean_of_the_validation_episodes_on_any_number_of_workers():
    one, two = (
        nf.evolve("gym:Pendulum-v1", workers=workers, **SMALL | {"generations": 1})
        for workers in (1, 2)
    )
    seeds = [int(one.task._generator(episode).integers(2**31)) for episode in range(100)]
    assert (one.best.genome, one.best_fitness) == (two.best.genome, two.best_fitness)
    assert one.best_fitness == pytest.approx(mean_return(one, "Pendulum-v1", seeds), rel=1e-9)
    assert not one.solved


def test_an_unsupported_space_and_an_unknown_id_are_refused_by_name():
    with pytest.raises(nf.InputError, match="observation space Text is not supported"):
        nf.evolve(Toy(spaces.Text(4), SPACES["discrete"]))
    with pytest.raises(
        nf.InputError, match=r"cannot make gym:CartPol-v1.*Did you mean: `CartPole`"
    ):
        nf.evolve("gym:CartPol-v1")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(nf.InputError, match=r'needs gymnasium.*pip install ".\[gym\]"'):
        nf.evolve("gym:CartPole-v1")
