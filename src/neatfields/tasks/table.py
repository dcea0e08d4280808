"""Rows of inputs with the answers that they should get: the task behind the estimators."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.network.trials import Phase, Trials
from neatfields.shapes import Interface
from neatfields.tasks.base import TrialTask

# Outputs lie within [-1, 1], which as logits could never make one class much the likeliest.
LOGIT_GAIN = 4.0


class Table(TrialTask, frozen=True, kw_only=True):
    """Fitness is the mean log-likelihood of the labels, or less the mean squared error."""

    name = "table"
    goal = math.inf

    shapes: Any  # An Interface.
    rows: Any  # (rows, inputs), already scaled.
    answers: Any  # (rows,) of labels, or (outputs, rows) of scaled targets.
    settle: int

    @property
    def interface(self) -> Interface:
        interface: Interface = self.shapes
        return interface

    def make_trials(self) -> Trials:
        return Trials([Phase(self.rows, self.settle)], width=32)

    def judge(self, responses: NDArray[np.float32]) -> NDArray[np.float64]:
        outputs = responses[:, 0]
        if self.answers.ndim == 2:
            losses = np.square(outputs - self.answers).mean(axis=1)
        else:
            logits = LOGIT_GAIN * (outputs - outputs.max(axis=1, keepdims=True))
            right = logits[:, self.answers, np.arange(len(self.answers))]
            losses = np.log(np.exp(logits).sum(axis=1)) - right
        return np.asarray(-np.ascontiguousarray(losses).mean(axis=1, dtype=np.float64))
