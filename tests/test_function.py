"""Evolving with a fitness function."""

import itertools
import os
import threading
import traceback

import numpy as np
import pytest

import neatfields as nf

ROWS, ANSWERS = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
SHAPES = {"inputs": 2, "outputs": 1}


def xor(network):
    return 4 - np.square(network.predict(ROWS)[:, 0].clip(0) - ANSWERS).sum()


@pytest.mark.parametrize("preset", ["default", "neat", "neon", "hyperneat"])
def test_every_call_is_counted_and_the_best_earns_its_fitness(preset):
    calls = []
    result = nf.evolve(
        lambda network: calls.append(1) or xor(network),
        **SHAPES,
        preset=preset,
        seed=0,
        population=150,
        generations=5,
    )
    assert (result.evaluations, result.steps) == (len(calls), len(calls) * 4 * 20)
    assert 750 < len(calls) < 790
    assert result.best_fitness == xor(result.best)


def test_the_goal_stops_the_run():
    result = nf.evolve(xor, **SHAPES, goal=3.9, seed=0)
    assert result.solved
    assert xor(result.best) >= 3.9
    lowest = nf.evolve(lambda network: 4 - xor(network), **SHAPES, goal=0.1, minimize=True, seed=0)
    assert lowest.solved
    assert 0 <= lowest.best_fitness <= 0.1


def test_a_callback_sees_the_best_and_can_stop_the_run():
    def stop(status):
        assert xor(status.best()) == status.best_fitness
        return status.generation == 3

    assert nf.evolve(xor, **SHAPES, callback=stop).generations == 3


def test_luck_is_not_a_solution():
    generator = np.random.default_rng(0)
    result = nf.evolve(lambda _: generator.random(), **SHAPES, goal=0.9, generations=30, seed=0)
    assert not result.solved
    assert result.best_fitness < 0.8


def test_a_lambda_gives_the_same_run_in_worker_processes():
    rows = np.multiply(ROWS, 300.0)
    settings = {"seed": 0, "generations": 6, "population": 40}
    one, two = (
        nf.evolve(
            lambda network: network.predict(rows)[:, 0] @ [-1, 1, 1, -1],
            workers=workers,
            **SHAPES,
            **settings,
        )
        for workers in (1, 2)
    )
    assert one.best.interface.input_scaling is not None
    assert (one.best.interface, one.best.genome) == (two.best.interface, two.best.genome)
    assert (one.best_fitness, one.evaluations, one.steps) == (
        two.best_fitness,
        two.evaluations,
        two.steps,
    )


def test_an_exception_in_a_worker_comes_with_its_traceback():
    def broken_simulator(network):
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        nf.evolve(broken_simulator, **SHAPES, workers=2)
    assert "in broken_simulator" in "".join(traceback.format_exception(caught.value))


def test_a_worker_that_dies_gives_an_error():
    with pytest.raises(RuntimeError, match="a worker process died"):
        nf.evolve(lambda _: os._exit(1), **SHAPES, workers=2)


def test_a_function_that_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(nf.InputError, match=r"cannot be sent to workers.*workers=1"):
        nf.evolve(lambda _: lock.locked(), **SHAPES, workers=2)


def test_an_exception_does_not_lose_the_best_network(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    scores = []

    def tiring(network):
        if len(scores) == 400:
            raise ConnectionError("the simulator has gone")
        scores.append(xor(network))
        return scores[-1]

    with pytest.raises(ConnectionError) as caught:
        nf.evolve(tiring, **SHAPES, seed=0, population=150)
    saved = nf.load(caught.value.__notes__[0].split(" is in ")[1])
    assert xor(saved) == xor(caught.value.best) == max(scores[:300])


@pytest.mark.parametrize(
    ("task", "shapes", "message"),
    [
        (lambda _: None, SHAPES, "network 0 has the fitness None"),
        (xor, {}, "needs `inputs` and `outputs`"),
        (xor, {"inputs": 2}, "needs both"),
        ("xor", SHAPES, "are for a fitness function"),
        (3, {}, "expected a Gymnasium environment, got 3"),
    ],
)
def test_mistakes_are_named(task, shapes, message):
    with pytest.raises(nf.InputError, match=message):
        nf.evolve(task, **shapes)


def test_a_noisy_champion_must_clear_the_goal_by_a_margin():
    def solved(goal):
        scores = itertools.cycle([0.0, 2.0])
        return nf.evolve(lambda _: next(scores), **SHAPES, goal=goal, generations=1, seed=0).solved

    assert solved(0.5)
    assert not solved(0.9)
