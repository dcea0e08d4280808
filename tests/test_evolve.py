import random

import numpy as np
import pytest

import neatfields as nf
from neatfields.presets import PRESETS
from neatfields.tasks.registry import TASKS


def trace(task, **settings):
    history = []
    result = nf.evolve(task, callback=lambda status: history.append(status[:5]), **settings)
    return history, result.steps, result.best.genome


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_gives_the_same_run_on_any_number_of_workers(task):
    task = nf.task(task, steps=500) if "pole" in task else task
    settings = {"seed": 5, "generations": 12, "population": 60, "keep_going": True}
    settings |= {"preset": "lc-fr", "split_rate": 0.05, "resize_field_rate": 0.05}
    one, two, three = (trace(task, workers=workers, **settings) for workers in (1, 2, 3))
    assert one == two == three
    assert one != trace(task, **settings | {"seed": 6})


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("task", TASKS)
def test_every_preset_runs_on_every_task(preset, task):
    task = nf.task(task, steps=200) if "pole" in task else task
    result = nf.evolve(task, preset=preset, seed=0, population=12, generations=4)
    assert result.task.score(result.best) == result.best_fitness


def test_the_reported_seed_repeats_an_unseeded_run():
    first = nf.evolve("xor", generations=5)
    assert nf.evolve("xor", generations=5, seed=first.seed).best.genome == first.best.genome


def test_runs_disturb_neither_each_other_nor_the_users_random_state():
    before = random.getstate(), np.random.get_state()[1].tolist()
    alone = nf.evolve("xor", seed=1, generations=8)
    nested = nf.evolve(
        "xor", seed=1, generations=8, callback=lambda _: nf.evolve("xor", generations=2)
    )
    assert alone.best.genome == nested.best.genome
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_elites_are_not_evaluated_again():
    one_species = {"threshold": 1e5, "population": 50, "generations": 5, "keep_going": True}
    result = nf.evolve("xor", preset="neat", seed=0, **one_species)
    assert (result.generations, result.evaluations) == (5, 50 + 4 * 49)
    assert result.steps == result.evaluations * 4 * 20


def test_seconds_lift_the_default_generation_limit_and_stop_the_run():
    assert nf.evolve("xor", seconds=1e-9).generations == 1
    assert nf.evolve("xor", preset="neat", population=2, keep_going=True).generations == 1000
    assert nf.evolve("xor", population=100, keep_going=True).generations == 2000

    def stop(status):
        if status.generation > 1000:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        nf.evolve("xor", preset="neat", population=2, keep_going=True, seconds=600, callback=stop)


def test_an_interrupted_run_saves_its_champion(tmp_path):
    seen = []

    def interrupt(status):
        seen.append(status.best_fitness)
        if status.generation == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nf.evolve("xor", seed=0, out=tmp_path, callback=interrupt)
    assert nf.task("xor").score(nf.load(tmp_path / "best.json")) == seen[-1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "lcf"}, "did you mean 'lc-f'"),
        ({"pop_size": 10}, "unknown setting 'pop_size'"),
        ({"populaton": 10}, "did you mean 'population'"),
        ({"population": 1}, "'population' cannot be 1: expected int >= 2"),
        ({"population": "many"}, "expected int, got str"),
        ({"survival": 7}, "'survival' cannot be 7: expected float <= 1"),
        ({"seconds": float("nan")}, "give a finite number"),
        ({"shares": "ranks"}, "did you mean 'rank'"),
        ({"preset": "lc", "split_rate": 0.99}, "over 1: lower 'split_rate'"),
        ({"preset": "lc", "species_range": (5, 2)}, "put the fewest first"),
        ({"self_connect_rate": 0.1}, "'fields' has no use for 'self_connect_rate'"),
        ({"preset": "neon", "crossover_chance": 0.5}, "'neon' has no use for 'crossover_chance'"),
        ({"connection_limit": 2}, "raise 'connection_limit'"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(nf.InputError, match=message):
        nf.evolve("xor", out=tmp_path / "run", **settings)
    assert not any(tmp_path.iterdir())


def test_numpy_numbers_are_accepted_as_settings():
    assert nf.evolve("xor", seed=np.int64(3), generations=np.int32(2)).seed == 3


@pytest.mark.parametrize("preset", ["neon-dl3", "neon-rank", "hyperneat", "lfd4"])
def test_every_encoding_gives_the_same_run_on_any_number_of_workers(preset):
    settings = {
        "preset": preset,
        "seed": 1,
        "generations": 15,
        "population": 80,
        "keep_going": True,
    }
    assert trace("recall", workers=1, **settings) == trace("recall", workers=3, **settings)


@pytest.mark.parametrize(
    ("fitness", "settings", "advice"),
    [
        (lambda network: 0.1, {}, "Every network scored 0.1"),
        (lambda network: network.step([1])[0], {"generations": 2}, "Try generations=4"),
        (lambda network: network.step([1])[0] > 0, {}, "stalled at 1 since generation 1 of 20"),
        (lambda network: network.step([1])[0] > 0, {"connection_limit": 3}, "connection_limit"),
    ],
)
def test_an_unsolved_run_says_what_stalled(fitness, settings, advice):
    settings = {"preset": "neat", "generations": 20, "seed": 0, "population": 20} | settings
    assert advice in nf.evolve(fitness, inputs=1, outputs=1, goal=2, **settings).advice


def test_time_left_follows_the_nearest_limit():
    seen = []
    nf.evolve("recall", generations=4, seconds=600, callback=seen.append)
    assert seen[0].seconds_left == pytest.approx(3 * seen[0].seconds)
    assert seen[-1].seconds_left == 0
