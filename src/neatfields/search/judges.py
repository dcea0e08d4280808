"""Score a generation and find its champion: for compiled tasks, and for problems in Python."""

import math
from abc import ABC, abstractmethod

import numpy as np

from neatfields.problems.base import Problem, mean_of
from neatfields.search.evaluation import evaluate
from neatfields.search.population import Population
from neatfields.search.processes import Processes
from neatfields.settings import Settings
from neatfields.tasks.base import Task
from neatfields.validation import fitness_value, fitness_values


class Judge(ABC):
    evaluations = 0
    steps = 0

    def __init__(self, task: Task, settings: Settings, population: Population) -> None:
        self._population = population
        own_goal = math.inf if settings.minimize else task.goal
        self._goal = own_goal if settings.goal is None else population.sign * settings.goal

    @abstractmethod
    def judge(self) -> None:
        """Evaluate the population's brood, tell it the fitness, and nominate a champion."""

    def close(self) -> None:
        self._population.threads.close()


def judge_for(task: Task, settings: Settings, population: Population) -> Judge:
    if isinstance(task, Problem):
        return NoisyJudge(task, settings, population)
    return ExactJudge(task, settings, population)


class ExactJudge(Judge):
    """A network always earns the same fitness."""

    def __init__(self, task: Task, settings: Settings, population: Population) -> None:
        super().__init__(task, settings, population)
        self._task = task
        self._task_decides = settings.goal is None and not settings.minimize

    def judge(self) -> None:
        population = self._population
        fitness, evaluations, steps, solvers = evaluate(population, self._task)
        self.evaluations += evaluations
        self.steps += steps
        population.judge(fitness)
        population.nominate(int(population.merit.argmax()), solves=False)
        if self._task.tests_champions and self._task_decides:
            self._test_a_champion()
            return
        if not self._task_decides or self._goal < math.inf:
            solvers = (population.sign * fitness >= self._goal).nonzero()[0]  # type: ignore[assignment]
        if len(solvers):
            population.nominate(solvers[population.merit[solvers].argmax()], solves=True)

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

    def __init__(self, problem: Problem, settings: Settings, population: Population) -> None:
        super().__init__(problem, settings, population)
        self._problem = problem
        self._processes = Processes(problem, settings.workers)

    def judge(self) -> None:
        population = self._population
        flock = population.flock()
        scores, steps = self._processes.play(
            flock, self._problem.training_episodes(population.generation)
        )
        population.judge(fitness_values(scores.mean(axis=1), len(flock)))
        self.evaluations += len(flock)
        self.steps += steps
        self._validate(int(population.merit.argmax()))
        population.calibrate(flock)

    def close(self) -> None:
        super().close()
        self._processes.close()

    def _validate(self, index: int) -> None:
        """Rounds grow longer, and the champion drops out once it falls behind the best so far."""
        population, problem = self._population, self._problem
        champion, scores = population.flock(np.array([index])), np.zeros(0)
        fitness = float(population.fitness[index])
        for episodes in problem.validation_rounds:
            solves = population.sign * fitness >= self._goal
            if not population.would_crown(index, solves, fitness):
                return
            played = self._processes.play(champion, range(len(scores), episodes))
            self.evaluations += played.scores.size * problem.counts_episodes
            self.steps += played.steps
            scores = np.append(scores, played.scores)
            fitness = fitness_value(mean_of(scores), index)
            # A function that repeats itself exactly is taken at its word, short of the goal.
            if (
                problem.counts_episodes
                and (scores == population.fitness[index]).all()
                and not solves
            ):
                break
        population.nominate(index, population.sign * fitness >= self._goal, fitness)
