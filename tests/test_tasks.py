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
        ("two-orientations", {"size": 4}, "the bar is 5 pixels long"),
        ("two-orientations", {"size": 200}, "lower 'size'"),
        ("arm", {"segments": 0}, "'segments' cannot be 0"),
        ("large-square", {"size": 4}, "'size' cannot be 4"),
    ],
)
def test_bad_parameters_are_refused(name, parameters, message):
    with pytest.raises(nf.InputError, match=message):
        nf.task(name, **parameters)


def test_a_task_refuses_a_network_of_another_shape():
    with pytest.raises(nf.InputError, match=r"needs inputs \(6,\).*has \(2,\)"):
        nf.task("double-pole").score(nf.evolve("xor", generations=1).best)


CLASSIFICATIONS = {
    "four-patterns": 4,
    "four-textures": 4,
    "six-textures": 6,
    "two-orientations": 18,
    "area-borders": 16,
}


@pytest.mark.parametrize(("name", "episodes"), CLASSIFICATIONS.items())
def test_a_classifier_stepped_alone_earns_its_fitness(name, episodes):
    result = nf.evolve(name, preset="lfd1", seed=0, generations=30)
    images, labels = result.task.stimuli
    assert len(np.unique(images, axis=0)) == episodes
    total = 0.0
    for image, label in zip(images, labels, strict=True):
        result.best.reset()
        outputs = [result.best.step(image) for _ in range(20)][-1].astype(float)
        if len(outputs) == 1:
            gap = abs(outputs[0] - [1, -1][label])
            total += 200 if gap < 0.5 else 100 - 50 * gap
        else:
            total += (
                200 if outputs.argmax() == label else 100 - 50 * (outputs.max() - outputs[label])
            )
    assert total == pytest.approx(result.best_fitness, rel=1e-12)


def test_equal_outputs_are_right_only_for_the_first_class():
    assert nf.task("four-patterns").judge(np.ones((1, 1, 4, 4), np.float32)) == [200 + 3 * 100]


def test_no_single_pixel_tells_the_six_textures_apart():
    images, labels = nf.task("six-textures").stimuli
    assert (images[labels == 0].sum(axis=0) == 1).all()
    assert (images[labels == 1].sum(axis=0) == 1).all()


def test_two_orientations_has_98_episodes_at_size_11():
    assert nf.task("two-orientations", size=11).stimuli.images.sum(axis=(1, 2)).tolist() == [5] * 98


def test_large_square_measures():
    early, late = (
        nf.evolve("large-square", preset="lc-f", seed=0, generations=generations)
        for generations in (1, 250)
    )
    images, centres = early.task.scenes
    answers = np.unravel_index(early.best.predict(images).reshape(75, -1).argmax(axis=1), (11, 11))
    distances = np.linalg.norm(np.transpose(answers) - centres, axis=1)
    assert early.measures["mean_distance"] == pytest.approx(distances.mean() / 5)
    assert early.measures["new_images_fitness"] != early.best_fitness
    assert late.measures["mean_distance"] == 0
    assert late.measures["new_images_exact"] > 60
