"""Develop a brood and run it on a task, a chunk at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.jit import kernel
from neatfields.network.form import Networks
from neatfields.search.population import Population
from neatfields.search.workers.pools import Pool
from neatfields.search.workers.sharing import pieces_for, spans
from neatfields.tasks.base import Scores, Task

# Networks are developed and run in chunks of about this many links. That bounds the memory, and
# keeps a chunk in the processor's cache between the two.
_CHUNK_LINKS = 60_000


class Evaluated(NamedTuple):
    fitness: NDArray[np.float64]
    evaluations: int
    steps: int
    solvers: list[int]  # Those that the task itself called solutions.


def evaluate(population: Population, task: Task, pool: Pool | None = None) -> Evaluated:
    """Elites keep the fitness that they have."""
    if parents := population.parents:
        fitness, (pending,) = population.fitness[parents.indices], (~parents.unchanged).nonzero()
    else:
        fitness, pending = np.empty(size := population.settings.population), np.arange(size)
    links = np.ascontiguousarray(population.encoding.link_bounds(population.brood))
    threads = population.threads
    steps: list[int] = []
    solvers: list[int] = []

    def note(chunk: NDArray[np.int64], scores: Scores) -> None:
        fitness[chunk] = scores.fitness
        steps.append(scores.steps)
        if scores.solved is not None:
            solvers.extend(chunk[scores.solved].tolist())

    def evaluate_some(first: int, end: int) -> None:
        while first < end:
            chunk = pending[first : _chunk_end(links, pending, first, end)]
            scores = task.evaluate(population.develop(chunk), lambda: threads.stopping)
            if threads.stopping:
                return
            note(chunk, scores)
            first += len(chunk)

    if pool is None:
        threads.share("evaluation", evaluate_some, len(pending))
    elif len(pending):
        chunks = [pending[slice(*span)] for span in spans(len(pending), pieces_for(pool.size))]
        jobs = [partial(_scores, population.develop(chunk).compact()) for chunk in chunks]
        for place, scores in pool.answers(jobs):
            note(chunks[place], scores)
    return Evaluated(fitness, len(pending), sum(steps), sorted(solvers))


def _scores(networks: Networks, task: Task) -> Scores:
    return task.evaluate(networks)


@kernel
def _chunk_end(links: NDArray[np.int64], pending: NDArray[np.int64], first: int, end: int) -> int:
    total = 0
    while first < end and total < _CHUNK_LINKS:
        total += links[pending[first]] + 1
        first += 1
    return first
