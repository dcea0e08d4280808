import itertools

import numpy as np
import pytest
from numba import njit

import neatfields as nf
from neatfields.compiled.jit import inlined
from neatfields.compiled.lanes import lane_array
from neatfields.tasks.arm import Arm

_act = inlined(Arm.act)


@njit
def act(arm, state, outputs):
    _act(arm, state, outputs)


def joints_of(angles):
    return np.append(0, np.cumsum(np.exp(1j * np.cumsum(angles)))) / len(angles)


def crosses_itself(joints):
    for one, other in itertools.combinations(range(len(joints) - 1), 2):
        a, b, c, d = joints[[one, one + 1, other, other + 1]]
        system = np.array([[(b - a).real, (c - d).real], [(b - a).imag, (c - d).imag]])
        if other > one + 1 and abs(np.linalg.det(system)) > 1e-12:
            along = np.linalg.solve(system, [(c - a).real, (c - a).imag])
            if ((along > 0) & (along < 1)).all():
                return True
    return False


def limits(segments):
    return np.pi * np.array([0.75] + [0.5] * (segments - 1))


def moved(angles, outputs):
    """The next angles, and what cancelled the movement if anything did."""
    turned = angles + outputs.astype(float) * np.pi / 20
    turned = np.where(abs(turned) <= limits(len(angles)), turned, angles)
    if abs(np.angle(joints_of(turned))).max() > 0.75 * np.pi:
        return angles, "bound"
    return (angles, "collision") if crosses_itself(joints_of(turned)) else (turned, None)


@pytest.mark.parametrize("segments", [1, 5, 10, 20])
def test_movements_and_collisions_equal_brute_force(segments):
    generator, arm, outcomes = np.random.default_rng(0), Arm(np.zeros((1, 2)), segments), set()
    for _ in range(60):
        curl = generator.uniform(-2, 2, (8, 1)) + generator.normal(0, 0.5, (8, segments))
        angles = curl.clip(-1, 1) * limits(segments) * generator.uniform(0.9, 1, curl.shape)
        state, outputs = lane_array(arm.state_size, 8, np.float64), lane_array(segments, 8)
        state["lanes"][5 : 5 + segments] = angles.T
        outputs["lanes"] = generator.uniform(-1, 1, (segments, 8))
        act(arm, state, outputs)
        for lane in range(8):
            expected, outcome = moved(angles[lane], outputs["lanes"][:, lane])
            np.testing.assert_allclose(state["lanes"][5 : 5 + segments, lane], expected, atol=1e-12)
            outcomes.add(outcome)
    assert outcomes == ({None} if segments == 1 else {None, "bound", "collision"})


@pytest.mark.parametrize("preset", ["lc-f", "neat"])
def test_a_champion_stepped_alone_earns_its_fitness(preset):
    result = nf.evolve(nf.task("arm", segments=6, targets=3), preset=preset, seed=0, generations=60)
    total, reached = 0.0, 0
    for goal in result.task.arm.goals @ [1, 1j]:
        angles = np.zeros(6)
        result.best.reset()
        for step in range(1, 101):
            away = (goal - joints_of(angles)[-1]) / 2
            seen = {"goal": [away.real, away.imag], "joints": [angles / limits(6)]}
            angles, _ = moved(angles, result.best.step(seen)[0])
            distance = abs(goal - joints_of(angles)[-1])
            total += (4 - distance**2) / 20
            if distance <= 0.01:
                total, reached = total + 200 - step + 1, reached + 1
                break
    assert total**2 == pytest.approx(result.best_fitness, rel=1e-6)
    assert result.measures["targets_reached"] == reached > 0
    assert result.solved == (reached == 3)
    assert 0 < result.measures["new_targets_reached"] < 1000


def test_the_run_ends_with_a_network_that_hits_every_target():
    result = nf.evolve(nf.task("arm", targets=2), seed=0)
    assert result.solved
    assert result.measures["targets_reached"] == 2


def test_targets_lie_where_the_paper_puts_them():
    goals = nf.task("arm", targets=5000, seed=0).arm.goals @ [1, 1j]
    assert [abs(goals).min(), abs(goals).max()] == pytest.approx([0.2, 0.95], abs=0.005)
    assert abs(np.angle(goals)).max() == pytest.approx(5 / 8 * np.pi, abs=0.005)
