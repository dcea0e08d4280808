"""Run the papers' tables, and set our results beside theirs."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neatfields.errors import require
from neatfields.experiments import output, published, statistics
from neatfields.experiments.comparison import Extent
from neatfields.experiments.published import Cell, Conclusion
from neatfields.experiments.running import run_missing
from neatfields.experiments.setup import Outcome
from neatfields.experiments.sheets import Entry, Sheet, shown
from neatfields.pictures.canvas import Picture
from neatfields.pictures.intervals import Panel, intervals
from neatfields.validation import checked, look_up

CELL_SECONDS = 600.0  # Of one core.
SUCCESS_WITHIN, EVALUATIONS_WITHIN = 0.2, 2.0


@dataclass(frozen=True)
class Reproduction:
    cells: dict[str, Cell]
    runs: dict[str, list[Outcome]]  # By cell.

    @property
    def tables(self) -> dict[str, list[str]]:
        """The names of each one's cells."""
        tables: dict[str, list[str]] = {}
        for name, cell in self.cells.items():
            tables.setdefault(cell.table, []).append(name)
        return tables

    def agrees(self, name: str) -> bool | None:
        """None if there is nothing to compare."""
        cell, runs = self.cells[name], self.runs[name]
        gap = abs(statistics.success(runs).value - cell.success)
        ratio = statistics.evaluations(runs).value / cell.evaluations
        if not runs or (math.isnan(cell.success) and math.isnan(cell.evaluations)):
            return None
        if math.isnan(gap) and math.isnan(ratio):
            return False  # The paper has a mean, and no run of ours succeeds.
        return not (round(gap, 9) > SUCCESS_WITHIN or max(ratio, 1 / ratio) > EVALUATIONS_WITHIN)

    def sheets(self) -> dict[str, Sheet]:
        header = ["Cell", "Runs", "Success", "Paper's success", "Evaluations"]
        header += ["Paper's evaluations", "Agrees", "Other means (paper's)"]
        sheets = {
            table: Sheet(header, list(map(self._row, names)))
            for table, names in self.tables.items()
        }
        tests = [row for one in published.conclusions() for row in self._tests(one)]
        if tests:
            header = ["Conclusion", "First", "Second", "Paper finds", "We find", "p", "Holds"]
            sheets["conclusions"] = Sheet(header, tests)
        return sheets

    def plot(self, table: str) -> Picture:
        names = look_up("table", table, self.tables)
        runs, cells = [self.runs[name] for name in names], [self.cells[name] for name in names]
        shares, means = [cell.success for cell in cells], [cell.evaluations for cell in cells]
        panels = [
            Panel("success", list(map(statistics.success, runs)), shares),
            Panel("evaluations if solved", list(map(statistics.evaluations, runs)), means, "log"),
        ]
        return intervals(names, panels)

    @property
    def agreement(self) -> str:
        verdicts = [one for one in map(self.agrees, self.cells) if one is not None]
        return f"{sum(verdicts)} of {len(verdicts)} cells agree."

    def __repr__(self) -> str:
        sheets = [f"{table}\n{sheet}\n\n" for table, sheet in self.sheets().items()]
        return "".join(sheets) + self.agreement

    def _row(self, name: str) -> list[Entry]:
        cell, runs = self.cells[name], self.runs[name]
        figures = [
            f"{key.replace('_', ' ').replace('.', ': ')} {shown(ours)} ({shown(theirs)})"
            for key, theirs in cell.figures.items()
            if not math.isnan(ours := statistics.mean(_measured(runs, key)).value)
        ]
        return [
            name,
            len(runs),
            statistics.success(runs),
            cell.success,
            statistics.evaluations(runs),
            cell.evaluations,
            {True: "yes", False: "NO", None: ""}[self.agrees(name)],
            "; ".join(figures),
        ]

    def _tests(self, conclusion: Conclusion) -> list[list[Entry]]:
        rows: list[list[Entry]] = []
        for pair in conclusion.pairs:
            first, second = (_standings(self.runs.get(name, []), conclusion) for name in pair)
            if first and second:
                verdict = statistics.rank_sum(first, second)
                findings = conclusion.finding, verdict.finding
                holds = "yes" if verdict.finding == conclusion.finding else "NO"
                rows.append([conclusion.text, *pair, *findings, verdict.p_value, holds])
        return rows


def reproduce(
    *tables: str,
    runs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
    workers: int | None = None,
    executor: Any = None,
) -> Reproduction:
    """Run some of the papers' tables, or "all". Print the result to see them.

    A cell gets the paper's number of runs, or 10 if those would take over ten minutes of one core.
    With `runs`, every cell gets that many. The other arguments are those of `compare`.
    """
    if runs is not None:
        runs = checked("argument", {"runs": runs}, Extent)["runs"]
    cells, folder = chosen(tables, runs), None if out is None else Path(out)
    setups, listener = (
        [cell.setup for cell in cells.values()],
        output.announce if progress else None,
    )
    with output.opened(folder) as store:
        run_missing(setups, store, workers, executor, listener, math.inf if runs else CELL_SECONDS)
        result = Reproduction(cells, {setup.name: store.outcomes(setup) for setup in setups})
        for name, sheet in result.sheets().items() if folder else ():
            plot = result.plot(name).png() if name in result.tables else None
            output.save(sheet, Path(folder or ""), name, plot)
    return result


def chosen(tables: Sequence[str], runs: int | None = None) -> dict[str, Cell]:
    cells = published.cells(runs)
    known = dict.fromkeys([*(cell.table for cell in cells.values()), "all"])
    require(bool(tables), f"there is no table to reproduce: choose from {', '.join(known)}")
    for table in tables:
        look_up("table", table, known)
    return {name: cell for name, cell in cells.items() if {cell.table, "all"} & {*tables}}


def _measured(runs: Sequence[Outcome], key: str) -> list[float]:
    group, _, name = key.rpartition(".")
    kept = [run for run in runs if group in ("", "solved" if run.solved else "failed")]
    measures = ({"fitness": run.fitness} | run.measures for run in kept)
    return [one[name] for one in measures if name in one]


def _standings(runs: Sequence[Outcome], conclusion: Conclusion) -> Sequence[Any]:
    if conclusion.fewer:
        return _measured(runs, conclusion.fewer)
    if conclusion.more:
        return [-value for value in _measured(runs, conclusion.more)]
    return statistics.standings(runs)
