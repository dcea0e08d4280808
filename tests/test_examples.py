import runpy
from pathlib import Path

import numpy as np
import pytest

import neatfields as nf

EXAMPLES = Path(__file__).parents[1] / "examples"
BRIEFLY = {"generations": 2, "population": 8, "seed": 0}


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def test_side_scroller():
    assert example("side_scroller")["main"](generations=60).best_fitness > 500


def test_self_play():
    assert example("self_play")["main"](generations=2, rounds=1).outputs == (3,)


@pytest.mark.filterwarnings("ignore:builtin type [sS]wig")
def test_lunar_lander():
    pytest.importorskip("Box2D")
    assert example("lunar_lander")["main"](**BRIEFLY).best.outputs == (4,)


def test_minatar_breakout():
    assert example("minatar_breakout")["main"](**BRIEFLY).best.inputs == (10, 10, 4)


def test_digits(capsys):
    example("digits")["main"](generations=30)
    assert float(capsys.readouterr().out.split()[-1].rstrip("%")) > 25


def test_a_compiled_task_from_a_file_scores_as_its_python_twin():
    task = nf.task(f"{EXAMPLES / 'swing_up.py'}:task", steps=30)
    result, total = nf.evolve(task, **BRIEFLY), 0.0
    for angle in task.world.starts:
        spin = 0.0
        result.best.reset()
        for _ in range(30):
            (push,) = result.best.step([np.sin(angle), np.cos(angle), spin / 4])
            spin = np.clip(
                spin + 0.05 * (15 * np.sin(angle) + task.world.torque * float(push)), -8, 8
            )
            angle += 0.05 * spin
            total += np.cos(angle)
    assert result.best_fitness == pytest.approx((total / 5 - 370) / 400, abs=1e-5)
    with pytest.raises(IndexError, match="out of bounds"):
        nf.evolve(nf.task(task, state=2), **BRIEFLY)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("swing_up.py:tsak", "did you mean 'task'"),
        ("swing_up.py", "py:NAME"),
        ("no.py:task", "no file"),
    ],
)
def test_a_wrong_file_or_name_is_refused(name, message):
    with pytest.raises(nf.InputError, match=message):
        nf.task(str(EXAMPLES / name))


def test_a_world_must_be_a_named_tuple():
    with pytest.raises(nf.InputError, match="an instance of a NamedTuple"):
        nf.compiled_task(object(), inputs=1, outputs=1, state=1, steps=1)


def test_a_score_that_is_not_finite_is_refused():
    class Broken(example("swing_up")["Pendulum"]):
        def score(self, state, lane, steps, ended):
            return np.nan

    task = nf.compiled_task(Broken(np.zeros(1), 1.0), inputs=3, outputs=1, state=3, steps=1)
    with pytest.raises(nf.InputError, match=r"Broken\.score gave a number that is not finite"):
        nf.evolve(task)
