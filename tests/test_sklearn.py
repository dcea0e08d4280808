import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

import neatfields as nf
from neatfields.sklearn import NeatClassifier, NeatRegressor


@parametrize_with_checks([NeatClassifier(generations=20), NeatRegressor(generations=60)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("preset", ["default", "neon", "hyperneat"])
def test_a_classifier_learns_iris_in_any_units(preset):
    rows, labels = load_iris(return_X_y=True)
    names = np.array(["a", "b", "c"])[labels]
    classifier = NeatClassifier(preset=preset, generations=100, random_state=0)
    assert classifier.fit(rows * 1000 + 5000, names).score(rows * 1000 + 5000, names) > 0.8


def test_a_saved_regressor_network_takes_and_gives_the_users_units(tmp_path):
    rows = np.random.default_rng(0).normal(500, 100, (80, 2))
    targets = np.column_stack([3 * rows[:, 0] - rows[:, 1], rows[:, 1] / 1000])
    regressor = NeatRegressor(random_state=0).fit(rows, targets)
    regressor.network_.save(tmp_path / "model.json")
    assert regressor.score(rows, targets) > 0.95
    loaded = nf.load(tmp_path / "model.json")
    np.testing.assert_array_equal([loaded.step(row) for row in rows], regressor.predict(rows))


def test_image_rows_become_a_field():
    task = nf.task("four-patterns")
    rows, labels = task.stimuli.images.reshape(4, -1) * 255, task.stimuli.labels
    classifier = NeatClassifier(image_shape=(11, 11), generations=3).fit(rows, labels)
    assert classifier.network_.inputs == (11, 11)
    assert len(set(classifier.network_.interface.input_scaling.scales)) == 1
    assert classifier.predict(rows).shape == (4,)
    with pytest.raises(ValueError, match=r"\(10, 10\) holds 100 values, and a row 121"):
        NeatClassifier(image_shape=(10, 10)).fit(rows, labels)
