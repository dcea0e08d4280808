"""Success, cost and the papers' test, with 95% intervals."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from neatfields.experiments.setup import Outcome

SIGNIFICANT = 0.05
_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class Verdict(NamedTuple):
    p_value: float  # Two-sided.
    advantage: float  # The chance that a run of the first beats one of the second; ties count half.

    @property
    def finding(self) -> str:
        """What the first is beside the second."""
        if self.p_value >= SIGNIFICANT:
            return "alike"
        return "better" if self.advantage > 0.5 else "worse"


def success(runs: Sequence[Outcome]) -> Estimate:
    """With Wilson's interval."""
    if not runs:
        return UNKNOWN
    test = stats.binomtest(sum(run.solved for run in runs), len(runs))
    return Estimate(float(test.statistic), *map(float, test.proportion_ci(method="wilson")))


def mean(values: Sequence[float]) -> Estimate:
    return _bootstrapped(lambda samples: samples.mean(axis=-1), values)


def evaluations(runs: Sequence[Outcome]) -> Estimate:
    """The mean of the successful runs, as the papers give it."""
    return mean([run.evaluations for run in runs if run.solved])


def cost(runs: Sequence[Outcome]) -> Estimate:
    """All evaluations, those of failed runs too, for each success."""
    with np.errstate(divide="ignore"):
        return _bootstrapped(
            lambda spent, solved: spent.sum(axis=-1) / solved.sum(axis=-1),
            [run.evaluations for run in runs],
            [run.solved for run in runs],
        )


def standings(runs: Sequence[Outcome], minimize: bool = False) -> list[tuple[bool, float]]:
    """Less is better: successes by their evaluations, and after them failures by their fitness."""
    sign = 1 if minimize else -1
    return [(False, one.evaluations) if one.solved else (True, sign * one.fitness) for one in runs]


def rank_sum(first: Sequence[Any], second: Sequence[Any]) -> Verdict:
    """Wilcoxon's test, on values of which the lesser are the better."""
    ranks = {value: rank for rank, value in enumerate(sorted({*first, *second}))}
    if len(ranks) == 1:
        return Verdict(1.0, 0.5)
    test = stats.mannwhitneyu(*([ranks[value] for value in side] for side in (second, first)))
    return Verdict(float(test.pvalue), float(test.statistic) / (len(first) * len(second)))


def _bootstrapped(statistic: Callable[..., NDArray[Any]], *columns: Sequence[float]) -> Estimate:
    """By percentiles. SciPy's own interpolates, which an infinite cost does not allow."""
    data, count = np.array(columns, np.float64), len(columns[0])
    if count < 2:
        return UNKNOWN._replace(value=float(statistic(*data))) if count else UNKNOWN
    picks = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    ends = np.quantile(statistic(*data[:, picks]), [0.025, 0.975], method="nearest")
    return Estimate(float(statistic(*data)), *ends.tolist())
