"""One HTML page about a run, with no script and nothing to fetch."""

import base64
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from neatfields.encodings.neon.file import StoredProgram
from neatfields.errors import InputError
from neatfields.files import write_whole
from neatfields.model import Network
from neatfields.pictures import growth, maps, progress, wiring
from neatfields.pictures.anatomy import Anatomy
from neatfields.pictures.replays import film_of, own_task
from neatfields.search import checkpoint
from neatfields.search.advice import advice
from neatfields.search.saving import restored
from neatfields.tasks.base import Task, TrialTask

_MOST_ELEMENTS = 3
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
img { display: block; max-width: 100%; margin: 1em 0 }
th { text-align: left; font-weight: normal; color: #555; padding-right: 2em }
p { white-space: pre-line }
</style>
"""


def report(folder: str | os.PathLike[str], out: str | os.PathLike[str] | None = None) -> Path:
    """Write the page of a run's folder or of a checkpoint, also while the run goes on."""
    file = checkpoint.located(Path(folder))
    saved = checkpoint.read(file)
    population = restored(saved, file, {})
    if population.champion is None:
        raise InputError(f"{file} is from before the first generation: there is nothing to report")
    best, last, run = population.champion.network, saved.history[-1], saved.run
    name = file.absolute().parent.name if run else file.stem
    summary = {
        "Task": run.task_name if run else "ask and tell",
        "Preset": saved.preset,
        "Solved": "yes" if population.solved else "no",
        "Best fitness": f"{last.best_fitness:.6g} (generation {population.champion.generation:,})",
        "Champion": f"{best.neurons:,} neurons, {best.connections:,} connections",
        "Generations": f"{last.generation:,}",
        "Evaluations": f"{last.evaluations:,} in {last.seconds:,.2f} s",
        "Seed": population.seed,
    }
    parameters = {f"task.{key}": one for key, one in (run.task.parameters if run else {}).items()}
    parts = [
        f"{_HEAD}<title>{escape(name)}</title>\n<h1>{escape(name)}</h1>",
        _table(summary),
        f"<p>{escape(advice(population, Path(folder)))}</p>"
        * (not population.solved and bool(run)),
        "<h2>Evolution</h2>",
        _image("Fitness, species and size by generation", progress.history(saved).png()),
        *_champion_parts(best),
        f"<details><summary>Settings</summary>{_table(parameters | saved.settings)}</details>\n",
    ]
    path = Path(out) if out else file.with_name("report.html") if run else file.with_suffix(".html")
    write_whole(path, "\n".join(parts).encode(errors="replace"))
    return path


def _champion_parts(best: Network) -> Iterator[str]:
    task = None
    # Without its task, or the packages that that needs, a report goes without the replay.
    with suppress(InputError):
        task = own_task(best)
        yield "<h2>The champion at work</h2>" + _image("Replay", film_of(task, best).gif(), "gif")
    yield "<h2>The champion's network</h2>"
    yield _image("Fields", wiring.fields(best).png())
    inner = sum(field.role == "internal" for field in Anatomy(best.contents).fields)
    for field in range(1, min(inner, _MOST_ELEMENTS) + 1):
        yield _image(f"The element of field {field}", wiring.element(best, field).png())
    yield _image("Weights", maps.weights(best).png())
    if (observation := _first_question(task, best)) is not None:
        yield _image("Activity", maps.activity(best, observation).png())
    if isinstance(best.contents.genome, StoredProgram):
        yield _image("Development", growth.development(best).png())


def _first_question(task: Task | None, best: Network) -> Any:
    if not isinstance(task, TrialTask):
        return None
    questions = task.trials.phases[0].inputs
    return best.interface.inputs.unflatten(questions[np.argmax(questions.any(axis=1))])


def _table(rows: Mapping[str, object]) -> str:
    cells = (
        f"<tr><th>{escape(name)}<td>{escape(str(value))}"
        for name, value in rows.items()
        if value is not None
    )
    return f"<table>{''.join(cells)}</table>"


def _image(label: str, content: bytes, kind: str = "png") -> str:
    return (
        f'<img alt="{label}" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
    )
