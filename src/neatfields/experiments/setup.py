"""What an experiment runs, and what it keeps of each run."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from neatfields.presets import resolve
from neatfields.problems import naming
from neatfields.settings import Settings
from neatfields.tasks.base import Task


class Outcome(msgspec.Struct, frozen=True, array_like=True):
    seed: int
    solved: bool
    evaluations: int
    fitness: float
    seconds: float
    cpu_seconds: float
    measures: dict[str, float]


@dataclass(frozen=True, eq=False)
class Setup:
    """Its runs have the seeds 0, 1, 2, ..., and take the solutions of `start` in turn."""

    name: str
    task: Task
    preset: str
    changes: dict[str, Any]
    runs: int
    start: "Setup | None" = None

    @classmethod
    def of(
        cls, name: str, task: Any, values: dict[str, Any], runs: int, start: "Setup | None" = None
    ) -> "Setup":
        """`values` has the form of a settings file. It is checked here, before anything runs."""
        changes = dict(values)
        problem = naming.task(task, **changes.pop("task", {}))
        resolve(preset := changes.pop("preset", "default"), **changes)
        return cls(name, problem, preset, changes, runs, start)

    @cached_property
    def settings(self) -> Settings:
        return resolve(self.preset, **self.changes)

    @cached_property
    def key(self) -> str:
        """Stored runs count only for a set-up with the same task, settings and start."""
        task, usual = self.task, Settings()
        values = msgspec.structs.asdict(self.settings)
        unusual = {name: value for name, value in values.items() if value != getattr(usual, name)}
        source = task.origin or task.reference or task.name
        facts = [source, task.parameters, unusual, self.start and self.start.key]
        return f"{zlib.crc32(msgspec.json.encode(facts, order='sorted')):08x}"
