"""Incremental evolution: a chain of runs, each starting from the champion of the last."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from neatfields.errors import InputError
from neatfields.presets import resolve
from neatfields.problems.naming import as_task
from neatfields.search import folder
from neatfields.search.evolve import evolve
from neatfields.search.result import Result
from neatfields.search.start import Start
from neatfields.shapes import Shapes
from neatfields.tasks.base import Task


class Stage:
    """A task, with the preset and settings in which it differs from the other stages."""

    def __init__(
        self,
        task: Any,
        *,
        inputs: Shapes | None = None,
        outputs: Shapes | None = None,
        **settings: Any,
    ) -> None:
        self.task = as_task(task, inputs, outputs)
        self.settings = settings


def evolve_in_stages(
    stages: Sequence[Stage | Task | str],
    *,
    start: Start | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
    executor: Any = None,
    **shared: Any,
) -> list[Result]:
    """Run the stages in turn, solved or not. `out` gets a folder for each: stage-1, stage-2, ..."""
    chain = [stage if isinstance(stage, Stage) else Stage(stage) for stage in stages]
    # A mistake in the last stage should not wait until the others have run.
    for number, stage in enumerate(chain, 1):
        settings = shared | stage.settings
        try:
            resolve(settings.pop("preset", "default"), **settings)
        except InputError as error:
            raise InputError(f"stage {number}: {error}") from None
    if out is not None:
        folder.require_free(Path(out))

    results: list[Result] = []
    for number, stage in enumerate(chain, 1):
        own_folder = None if out is None else Path(out, f"stage-{number}")
        begin = results[-1] if results else start
        settings = shared | stage.settings | {"executor": executor}
        results.append(
            evolve(stage.task, start=begin, out=own_folder, progress=progress, **settings)
        )
    return results
