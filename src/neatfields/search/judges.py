"""Score a generation and find its champion: for compiled tasks, and for problems in Python."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from neatfields.problems.base import Problem, mean_of
from neatfields.search.evaluation import evaluate
from neatfields.search.population import Population
from neatfields.search.workers.pools import pool_for
from neatfields.search.workers.sharing import Players
from neatfields.tasks.base import Task
from neatfields.validation import fitness_value, fitness_values

# Of many champions, one would reach the goal by luck. So it must be cleared by this margin.
_STANDARD_ERRORS = 2.0


class Judge(ABC):
    def __init__(self, task: Task, population: Population) -> None:
        self._population = population
        self._task_decides = population.settings.goal is None and not population.settings.minimize
        if self._task_decides and task.goal < math.inf:
            population.goal = task.goal

    @abstractmethod
    def judge(self) -> None:
        """Evaluate the population's brood, tell it the fitness, and nominate a champion."""

    def close(self) -> None:
        self._population.threads.close()


def judge_for(task: Task, population: Population, executor: Any) -> Judge:
    if isinstance(task, Problem):
        return NoisyJudge(task, population, executor)
    return ExactJudge(task, population, executor)


class ExactJudge(Judge):
    """A network always earns the same fitness."""

    def __init__(self, task: Task, population: Population, executor: Any) -> None:
        super().__init__(task, population)
        self._task, workers = task, population.settings.workers
        self._pool = None if executor is None else pool_for(task, workers, executor)

    def judge(self) -> None:
        population = self._population
        fitness, evaluations, steps, solvers = evaluate(population, self._task, self._pool)
        population.judge(fitness, evaluations, steps)
        population.nominate_fittest()
        if self._task_decides and self._task.tests_champions:
            self._test_a_champion()
        elif self._task_decides and solvers:
            population.nominate(solvers[population.merit[solvers].argmax()], solves=True)

    def close(self) -> None:
        super().close()
        if self._pool:
            self._pool.close()

    def _test_a_champion(self) -> None:
        population = self._population
        index = population.selection.untested_champion(population.merit, population.generation - 1)
        if (
            index is not None
            and population.would_crown(index, solves=True)
            and self._task.passes(population.develop(np.array([index])))
        ):
            population.nominate(index, solves=True)


class NoisyJudge(Judge):
    """Elites are scored again, and a champion must prove itself on the validation episodes."""

    def __init__(self, problem: Problem, population: Population, executor: Any) -> None:
        super().__init__(problem, population)
        self._problem = problem
        self._players = Players(problem, population.settings.workers, executor)

    def judge(self) -> None:
        population = self._population
        flock = population.flock()
        scores, steps = self._players.play(
            flock, self._problem.training_episodes(population.generation)
        )
        population.judge(fitness_values(scores.mean(axis=1), len(flock)), len(flock), steps)
        self._validate(int(population.merit.argmax()))
        population.calibrate(flock)

    def close(self) -> None:
        super().close()
        self._players.close()

    def _validate(self, index: int) -> None:
        """Rounds grow longer, and the champion drops out once it falls behind the best so far."""
        population, problem = self._population, self._problem
        scores = np.zeros(0)
        fitness = float(population.fitness[index])
        for episodes in problem.validation_rounds:
            solves = population.reaches_goal(fitness)
            if not population.would_crown(index, solves, fitness):
                return
            champion = population.flock(np.array([index]))
            played = self._players.play(champion, range(len(scores), episodes))
            population.evaluations += played.scores.size * problem.counts_episodes
            population.steps += played.steps
            scores = np.append(scores, played.scores)
            fitness = fitness_value(mean_of(scores), index)
            # A function that repeats itself exactly is taken at its word, short of the goal.
            if (
                problem.counts_episodes
                and (scores == population.fitness[index]).all()
                and not solves
            ):
                break
        doubt = _STANDARD_ERRORS * (scores - scores[:1]).std() / math.sqrt(len(scores))
        solves = population.reaches_goal(fitness - population.sign * doubt)
        population.nominate(index, solves, fitness)
