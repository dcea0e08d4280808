import numpy as np
import pytest
from numba import njit
from scipy.integrate import solve_ivp

import neatfields as nf
from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import lane_array
from neatfields.tasks.cart import STATE_SIZE, Cart

_act = inlined(Cart.act)


@njit
def act(cart, state, outputs):
    _act(cart, state, outputs)


def acted(cart, motion, output):
    state, outputs = lane_array(STATE_SIZE, 1, np.float64), lane_array(1, 1)
    state["lanes"][:6, 0], outputs["lanes"] = motion, output
    act(cart, state, outputs)
    return state["lanes"][:6, 0]


def rates(_, motion, force, poles):
    mass, length = np.array([0.1, 0.01])[:poles], np.array([0.5, 0.05])[:poles]
    angle, spin = motion[2::2], motion[3::2]
    lean = 2e-6 * spin / (mass * length) - 9.8 * np.sin(angle)
    push = mass * length * spin**2 * np.sin(angle) + 0.75 * mass * np.cos(angle) * lean
    acceleration = (force + push.sum()) / (1 + (mass * (1 - 0.75 * np.cos(angle) ** 2)).sum())
    turning = -0.75 * (acceleration * np.cos(angle) + lean) / length
    return [motion[1], acceleration, *np.column_stack([spin, turning]).ravel()]


@pytest.mark.parametrize(("name", "poles"), [("single-pole", 1), ("double-pole", 2)])
def test_the_physics_agrees_with_scipy(name, poles):
    generator = np.random.default_rng(0)
    for _ in range(20):
        motion, output = np.zeros(6), np.float32(generator.uniform(-1, 1))
        motion[: 2 + 2 * poles] = generator.uniform(-0.6, 0.6, 2 + 2 * poles)
        expected = np.zeros(6)
        expected[: 2 + 2 * poles] = solve_ivp(
            rates,
            (0, 0.02),
            motion[: 2 + 2 * poles],
            args=(10 * output, poles),
            rtol=1e-11,
            atol=1e-12,
        ).y[:, -1]
        np.testing.assert_allclose(acted(nf.task(name).cart, motion, output), expected, atol=3e-5)


def balance_alone(network, task, limit):
    """The motions after each action that was balanced."""
    seen = {"single-pole": [0, 1, 2, 3], "single-pole-no-velocity": [0, 2], "double-pole": range(6)}
    seen = list(seen.get(task.name, [0, 2, 4]))
    angle_limit = np.radians(12) if "single" in task.name else 0.628329
    scales = np.array([1 / 4.8, 1 / 2, 1 / 0.52, 1 / 2, 1 / 0.52, 1 / 2])
    motion, history = np.array([0, 0, 0.07, 0, 0, 0]), []
    while len(history) < limit:
        motion = acted(task.cart, motion, network.step((motion * scales)[seen])[0])
        if abs(motion[0]) > 2.4 or abs(motion[2::2]).max() > angle_limit:
            break
        history.append(motion)
    return np.array(history)


@pytest.mark.parametrize(
    "name", ["single-pole", "single-pole-no-velocity", "double-pole", "double-pole-no-velocity"]
)
@pytest.mark.parametrize("generations", [1, 8, 300])
def test_a_saved_champion_stepped_alone_earns_its_fitness(name, generations, tmp_path):
    result = nf.evolve(nf.task(name, steps=2000), seed=1, generations=generations, out=tmp_path)
    history = balance_alone(nf.load(tmp_path / "best.json"), result.task, 2000)
    assert len(history) == result.best_fitness
    assert result.solved == (len(history) == 2000)
    assert result.solved or generations < 300


@pytest.mark.parametrize("generations", [1, 10, 20, 60])
def test_anti_wiggle_fitness_is_gruaus(generations):
    result = nf.evolve("double-pole-anti-wiggle", seed=2, generations=generations)
    history = balance_alone(result.best, result.task, 1000)
    calm = 0.75 / abs(history[-100:, :4]).sum() if len(history) > 100 else 0
    assert result.best_fitness == pytest.approx(0.1 * len(history) / 1000 + 0.9 * calm, rel=1e-12)


@pytest.mark.parametrize("keep_going", [False, True])
def test_an_anti_wiggle_solution_has_passed_both_tests(keep_going):
    task = nf.task("double-pole-anti-wiggle", steps=5000)
    result = nf.evolve(task, seed=2, generations=3000)
    if keep_going:
        longer = result.generations + 100
        result = nf.evolve(task, seed=2, generations=longer, keep_going=True)
    assert result.solved
    assert len(balance_alone(result.best, task, 5000)) == 5000
    assert 200 <= result.measures["starts_balanced"] < 625
