"""Compare presets or settings on one task, as the papers do."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from neatfields.errors import InputError, require
from neatfields.experiments import output, statistics
from neatfields.experiments.running import run_missing
from neatfields.experiments.setup import Outcome, Setup
from neatfields.experiments.sheets import Entry, Sheet
from neatfields.experiments.statistics import Verdict
from neatfields.pictures.canvas import Picture
from neatfields.pictures.intervals import Panel, intervals
from neatfields.problems.naming import as_task
from neatfields.search.config import parsed_words
from neatfields.shapes import Shapes
from neatfields.validation import checked, look_up

Variants = Sequence[str] | Mapping[str, Mapping[str, Any]]


class Extent(msgspec.Struct):
    runs: Annotated[int, msgspec.Meta(ge=1, le=100_000)]


@dataclass(frozen=True)
class Comparison:
    runs: dict[str, list[Outcome]]  # By variant, in the order of their seeds.
    minimize: bool = False

    def test(self, first: str, second: str) -> Verdict:
        """Wilcoxon's rank sum on evaluations, with failed runs ranked last by their fitness."""
        sides = (look_up("variant", name, self.runs) for name in (first, second))
        return statistics.rank_sum(*(statistics.standings(runs, self.minimize) for runs in sides))

    def sheet(self) -> Sheet:
        header = ["Variant", "Runs", "Success", "Evaluations if solved", "Evaluations per success"]
        header += ["Fitness", "Seconds", "Beside the first", "p"]
        return Sheet(header, list(map(self._row, self.runs)))

    def plot(self) -> Picture:
        groups = self.runs.values()
        panels = [
            Panel("success", list(map(statistics.success, groups))),
            Panel("evaluations if solved", list(map(statistics.evaluations, groups)), scale="log"),
            Panel("fitness", list(map(_fitness, groups))),
        ]
        return intervals(list(self.runs), panels)

    def __repr__(self) -> str:
        return str(self.sheet())

    def _repr_markdown_(self) -> str:
        return self.sheet().markdown()

    def _row(self, name: str) -> list[Entry]:
        runs, first = self.runs[name], next(iter(self.runs))
        verdict = self.test(name, first)
        return [
            name,
            len(runs),
            statistics.success(runs),
            statistics.evaluations(runs),
            statistics.cost(runs) if any(run.solved for run in runs) else statistics.UNKNOWN,
            _fitness(runs),
            statistics.mean([run.seconds for run in runs]).value,
            *(("", math.nan) if name == first else (verdict.finding, verdict.p_value)),
        ]


def compare(
    task: Any,
    variants: Variants,
    *,
    inputs: Shapes | None = None,
    outputs: Shapes | None = None,
    runs: int = 20,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
    workers: int | None = None,
    executor: Any = None,
    **shared: Any,
) -> Comparison:
    """Run each variant with the seeds 0, 1, 2, ... Print the result for its table.

    Args:
        task: As for `evolve`, and so are `inputs` and `outputs`.
        variants: Texts such as "neat" and "neat population=50 task.bits=2", or a dictionary from
            names to settings, `preset` among them.
        runs: How many of each variant.
        out: A folder for each run's outcome, the table and the plot. A later call goes on with it.
        progress: Tell of each run on standard error.
        workers: How many runs at a time. If unset, one for each core where that is safe.
        executor: As for `evolve`. It gets whole runs.
        **shared: Settings for all variants.
    """
    runs = checked("argument", {"runs": runs}, Extent)["runs"]
    problem, folder = as_task(task, inputs, outputs), None if out is None else Path(out)
    setups = [_setup(name, problem, shared | one, runs) for name, one in _named(variants).items()]
    senses = {setup.settings.minimize for setup in setups}
    require(len(senses) == 1, "only some variants minimize: give `minimize` to all or none")
    with output.opened(folder) as store:
        run_missing(setups, store, workers, executor, output.announce if progress else None)
        comparison = Comparison({one.name: store.outcomes(one) for one in setups}, senses.pop())
        if folder:
            output.save(comparison.sheet(), folder, "comparison", comparison.plot().png())
    return comparison


def _named(variants: Variants) -> dict[str, dict[str, Any]]:
    kinds = list[str] | dict[str, dict[str, Any]]
    try:
        given = msgspec.convert(variants, kinds)
    except msgspec.ValidationError:
        given = None
    require(
        bool(given),
        f"the variants cannot be {variants!r}: give a list such as ['default', 'neat'], or a "
        "dictionary from names to settings",
    )
    return given if isinstance(given, dict) else {text: parsed_words(text) for text in given}


def _setup(name: str, task: Any, values: dict[str, Any], runs: int) -> Setup:
    try:
        require("seed" not in values, "its runs have the seeds 0, 1, 2, ...: leave 'seed' out")
        require("workers" not in values, "each run has one worker: leave 'workers' out")
        return Setup.of(name, task, values, runs)
    except InputError as error:
        raise InputError(f"variant {name!r}: {error}") from None


def _fitness(runs: Sequence[Outcome]) -> statistics.Estimate:
    return statistics.mean([run.fitness for run in runs])
