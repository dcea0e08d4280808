"""Make the runs that an experiment still lacks, one to a worker."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from neatfields.compiled.jit import compile_seconds
from neatfields.compiled.threads import usable_cores
from neatfields.experiments.setup import Outcome, Setup
from neatfields.experiments.store import Store
from neatfields.model import Network
from neatfields.problems.base import Problem
from neatfields.search.evolve import evolve
from neatfields.search.workers.pools import pool_for, require_executor
from neatfields.settings import Settings
from neatfields.tasks.base import Task
from neatfields.validation import checked

FEWEST_RUNS = 10  # Of a set-up that is over the budget.

# Called with a run that has ended, and how many more are waiting.
Listener = Callable[[Setup, Outcome, int], object]


class _Due(NamedTuple):
    setup: Setup
    seed: int
    start: Network | None


class _Tasks(list[Task]):
    """All of an experiment's tasks, as the one that a pool sends to its workers."""

    def portable(self) -> "_Tasks":
        return _Tasks(task.portable() for task in self)

    def close(self) -> None:
        for task in self:
            task.close()


def run_missing(
    wanted: Sequence[Setup],
    store: Store,
    workers: int | None = None,
    executor: Any = None,
    listener: Listener | None = None,
    budget: float = math.inf,
) -> None:
    """A set-up whose runs would take over `budget` CPU seconds in all gets only `FEWEST_RUNS`."""
    checked("setting", {"workers": workers}, Settings)
    require_executor(executor)
    setups = list({one.key: one for setup in wanted for one in _with_starts(setup)}.values())
    starts = {setup.start.key for setup in setups if setup.start}
    tasks = _Tasks(setup.task for setup in setups)
    is_safe = all(not isinstance(task, Problem) or task.welcomes_workers for task in tasks)
    stays_here = executor is None and (workers or (usable_cores() if is_safe else 1)) == 1
    places = {setup.key: place for place, setup in enumerate(setups)}
    with closing(pool_for(tasks, workers, executor)) as pool:
        while due := _due(setups, store, budget):
            jobs = [
                partial(
                    _run, places[one.key], one.preset, one.changes, seed, start, one.key in starts
                )
                for one, seed, start in due
            ]
            answers = enumerate(job(tasks) for job in jobs) if stays_here else pool.answers(jobs)
            for ended, (place, (outcome, champion)) in enumerate(answers, 1):
                store.add(due[place].setup, outcome, champion)
                if listener:
                    listener(due[place].setup, outcome, len(due) - ended)


def _with_starts(setup: Setup) -> Iterator[Setup]:
    if setup.start:
        yield from _with_starts(setup.start)
    yield setup


def _due(setups: list[Setup], store: Store, budget: float) -> list[_Due]:
    """By seed, so that an experiment that is cut short has some runs of everything."""
    runs = (one for setup in setups for one in _ready(setup, store, budget))
    return sorted(
        {(one.setup.key, one.seed): one for one in runs}.values(), key=lambda one: one.seed
    )


def _ready(setup: Setup, store: Store, budget: float) -> Iterator[_Due]:
    if setup.start and _missing(setup.start, store, budget):
        return
    for seed in _missing(setup, store, budget):
        yield from _startable(setup, seed, store)


def _startable(setup: Setup, seed: int, store: Store) -> Iterator[_Due]:
    """The run; or, if the champion that it starts from was not kept, the run that made that."""
    if setup.start is None:
        yield _Due(setup, seed, None)
    elif solved := [outcome.seed for outcome in store.outcomes(setup.start) if outcome.solved]:
        earlier = solved[seed % len(solved)]
        champion = store.champion(setup.start, earlier)
        yield from (
            [_Due(setup, seed, champion)] if champion else _startable(setup.start, earlier, store)
        )


def _missing(setup: Setup, store: Store, budget: float) -> list[int]:
    costs = {outcome.seed: outcome.cpu_seconds for outcome in store.outcomes(setup)}
    missing = [seed for seed in range(setup.runs) if seed not in costs]
    if budget == math.inf or not missing:
        return missing
    if missing[0] < FEWEST_RUNS:
        return [seed for seed in missing if seed < FEWEST_RUNS]
    cost = setup.runs * statistics.mean(costs[seed] for seed in range(FEWEST_RUNS))
    return missing if cost <= budget else []


def _run(
    place: int,
    preset: str,
    changes: dict[str, Any],
    seed: int,
    start: Network | None,
    keeps_champion: bool,
    tasks: _Tasks,
) -> tuple[Outcome, Network | None]:
    began = time.thread_time() - compile_seconds()
    result = evolve(tasks[place], preset=preset, start=start, seed=seed, workers=1, **changes)
    cpu_seconds = max(time.thread_time() - compile_seconds() - began, 0)
    measures = result.measures | {
        f"{operator}_{effect}": getattr(effects, effect)
        for operator, effects in result.effects.items()
        for effect in ("positive", "neutral")
    }
    outcome = Outcome(
        seed,
        result.solved,
        result.evaluations,
        result.best_fitness,
        round(result.seconds, 3),
        round(cpu_seconds, 2),
        {name: round(value, 4) for name, value in measures.items()},
    )
    return outcome, result.best if keeps_champion and result.solved else None
