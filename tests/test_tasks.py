import numpy as np
import pytest

import neatfields as nf


def test_an_xor_champion_computes_xor():
    result = nf.evolve("xor", seed=0)
    outputs = result.best.predict([[0, 0], [0, 1], [1, 0], [1, 1]])[:, 0].astype(float)
    assert result.solved
    assert (outputs > 0.5).tolist() == [False, True, True, False]
    assert 4 - ((outputs.clip(0) - [0, 1, 1, 0]) ** 2).sum() == pytest.approx(result.best_fitness)


@pytest.mark.parametrize(
    "parameters",
    [
        {"bits": 1},
        {"bits": 3, "strict": True},
        {"bits": 5},
        {"offset": 1, "period": 5, "episodes": 3},
    ],
)
def test_a_recall_champion_stepped_alone_earns_its_fitness(parameters):
    result = nf.evolve(nf.task("recall", **parameters), seed=0, generations=60)
    task, total = result.task, 0.0
    offset = parameters.get("offset", task.bits)
    assert len(np.unique(task.sequences, axis=0)) == parameters.get(
        "episodes", min(2**task.bits, 8)
    )
    for sequence in task.sequences:
        result.best.reset()
        for period, step in np.ndindex(task.bits + offset, task.period):
            heard = period < task.bits and step < task.period // 2
            (output,) = result.best.step([sequence[period] if heard else 0])
            if period >= offset and step == task.period - 1:
                error = abs(float(output) + sequence[period - offset])
                total += 2 if error <= 0.5 and not task.strict else 2 - error
    assert total == pytest.approx(result.best_fitness, rel=1e-12)


@pytest.mark.parametrize("size", [9, 11, 21])
def test_large_square_scenes_hold_one_whole_square_and_one_dot(size):
    images, centres = nf.task("large-square", size=size, seed=0).scenes
    assert images.sum(axis=(1, 2)).tolist() == [10] * 75
    for image, (y, x) in zip(images, centres, strict=True):
        assert image[y - 1 : y + 2, x - 1 : x + 2].sum() == 9


@pytest.mark.parametrize("generations", [2, 250])
def test_a_large_square_champion_stepped_alone_earns_its_fitness(generations):
    result = nf.evolve(
        "large-square", preset="lc-f", population=100, seed=0, generations=generations
    )
    total = 0
    for image, centre in zip(*result.task.scenes, strict=True):
        result.best.reset()
        outputs = [result.best.step(image) for _ in range(20)][-1]
        total += 200 - ((np.unravel_index(outputs.argmax(), (11, 11)) - centre) ** 2).sum()
    assert total == result.best_fitness
    assert result.solved == (generations == 250)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("recal", {}, "did you mean 'recall'"),
        ("recall", {"bit": 2}, "did you mean 'bits'"),
        ("recall", {"bits": 0}, "'bits' cannot be 0: expected int >= 1"),
        ("recall", {"bits": 2, "episodes": 5}, "only 4 distinct sequences"),
        ("large-square", {"size": 4}, "'size' cannot be 4"),
    ],
)
def test_bad_parameters_are_refused(name, parameters, message):
    with pytest.raises(nf.InputError, match=message):
        nf.task(name, **parameters)


def test_a_task_refuses_a_network_of_another_shape():
    with pytest.raises(nf.InputError, match=r"needs inputs \(6,\).*has \(2,\)"):
        nf.task("double-pole").score(nf.evolve("xor", generations=1).best)
