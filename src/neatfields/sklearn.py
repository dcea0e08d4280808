"""Estimators for scikit-learn."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError
from neatfields.network.trials import SETTLE_STEPS
from neatfields.search.evolve import evolve
from neatfields.shapes import Interface, Scaling
from neatfields.tasks.table import LOGIT_GAIN, Table
from neatfields.validation import require_extra

require_extra("sklearn", "sklearn")

from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

# Scaled to these many standard deviations, most values lie where tanh still has a slope.
_INPUT_SPREAD = 2.0
_TARGET_SPREAD = 2.0


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """
    Args:
        preset: The settings to start from.
        generations: Stop after this many.
        seconds: Stop after this much time, if that comes first.
        image_shape: (height, width) or (height, width, channels), if each row is a flattened image.
        settings: Any other settings. Networks are acyclic unless these say otherwise.
        random_state: A seed, or a `RandomState` to draw one from.

    Attributes:
        network_: The champion. Its scaling is part of it, so it takes rows as `fit` did.
    """

    def __init__(
        self,
        *,
        preset: str = "default",
        generations: int | None = 1000,
        seconds: float | None = None,
        image_shape: tuple[int, ...] | None = None,
        settings: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.preset = preset
        self.generations = generations
        self.seconds = seconds
        self.image_shape = image_shape
        self.settings = settings
        self.random_state = random_state

    def _evolve(
        self,
        rows: NDArray[Any],
        answers: NDArray[Any],
        outputs: int,
        scaling: Scaling | None,
        **defaults: Any,
    ) -> None:
        interface = Interface.of(self.image_shape or rows.shape[1], outputs)
        if interface.inputs.size != rows.shape[1]:
            raise InputError(
                f"image_shape {self.image_shape} holds {interface.inputs.size} values, and a row "
                f"{rows.shape[1]}: make them agree"
            )
        # All cells of a channel share one scaling, so that a field stays the same everywhere.
        channels = rows.reshape(-1, interface.inputs.grids[0][2]).astype(np.float64)
        offsets, scales = (
            np.resize(one, rows.shape[1]) for one in _spread(channels, _INPUT_SPREAD)
        )
        settings = {
            "recurrent": False,
            "generations": self.generations,
            "seconds": self.seconds,
            "seed": int(check_random_state(self.random_state).randint(2**31 - 1)),
            **defaults,
            **(self.settings or {}),
        }
        self.settle_ = SETTLE_STEPS if settings["recurrent"] else 1
        table = Table(
            shapes=interface.scaled(Scaling.of(offsets, scales), scaling),
            rows=(rows - offsets) / scales,
            answers=answers,
            settle=self.settle_,
        )
        self.network_ = evolve(table, preset=self.preset, **settings).best

    def _outputs(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=np.float32)
        shaped = self.network_.interface.inputs.unflatten(rows)
        return np.asarray(self.network_.predict(shaped, self.settle_), np.float64)


def _spread(columns: NDArray[np.float64], deviations: float) -> tuple[NDArray[np.float32], ...]:
    scales = (deviations * columns.std(axis=0)).astype(np.float32)
    return columns.mean(axis=0).astype(np.float32), np.where(scales > 1e-30, scales, np.float32(1))


class NeatClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    __doc__ = "Evolves a network with one output for each class.\n" + (_Estimator.__doc__ or "")

    def fit(self, X: Any, y: Any) -> Self:
        rows, classes = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(classes)
        self.classes_, labels = np.unique(classes, return_inverse=True)
        self._evolve(rows, labels, len(self.classes_), None)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        return np.asarray(softmax(LOGIT_GAIN * self._outputs(X), axis=1))

    def predict(self, X: Any) -> NDArray[Any]:
        choices = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[choices])


class NeatRegressor(MultiOutputMixin, RegressorMixin, _Estimator):  # type: ignore[misc]
    __doc__ = "Evolves a network with one linear output for each target.\n" + (
        _Estimator.__doc__ or ""
    )

    def fit(self, X: Any, y: Any) -> Self:
        rows, targets = validate_data(
            self, X, y, dtype=np.float32, y_numeric=True, multi_output=True
        )
        self._target_shape = targets.shape[1:]
        columns = np.asarray(targets, np.float64).reshape(len(rows), math.prod(self._target_shape))
        offsets, scales = _spread(columns, _TARGET_SPREAD)
        answers = ((columns - offsets) / scales).T.astype(np.float32)
        self._evolve(
            rows, answers, len(answers), Scaling.of(offsets, scales), output_activation="identity"
        )
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        outputs = self._outputs(X)
        return outputs.reshape(len(outputs), *self._target_shape)
