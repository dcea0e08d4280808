"""A champion at work, as a GIF or a still picture."""

import os
from pathlib import Path
from typing import Any

from neatfields.errors import InputError
from neatfields.files import write_whole
from neatfields.model import Network
from neatfields.pictures import answers, bodies
from neatfields.pictures.film import Film
from neatfields.problems import naming
from neatfields.problems.base import Problem
from neatfields.tasks.arm import Reaching
from neatfields.tasks.base import Task
from neatfields.tasks.large_square import LargeSquare
from neatfields.tasks.poles import Balancing
from neatfields.tasks.recall import Recall
from neatfields.tasks.vision import Classification
from neatfields.tasks.xor import Xor
from neatfields.validation import unknown

_SUFFIXES = (".gif", ".png", ".svg", ".pdf")
_FILMS: dict[type[Task], Any] = {
    Balancing: bodies.balancing,
    Reaching: bodies.reaching,
    LargeSquare: answers.pointing,
    Classification: answers.classifying,
    Recall: answers.recalling,
    Xor: answers.answering,
}


def replay(
    network: Network, path: str | os.PathLike[str], task: Any = None, /, **parameters: Any
) -> None:
    """Write a GIF, or its last frame as .png, .svg or .pdf. If unset, the task is its own."""
    if (suffix := Path(path).suffix.lower()) not in _SUFFIXES:
        raise unknown("kind of picture", suffix, _SUFFIXES)
    film = film_of(naming.task(own_task(network) if task is None else task, **parameters), network)
    write_whole(Path(path), film.gif() if suffix == ".gif" else film.still(suffix[1:]))


def own_task(network: Network) -> Task:
    if (note := network.task_note) is None:
        raise InputError("the model does not say what its task is: give the task (--task)")
    if naming.names_code(note.source):
        raise InputError(
            f"the model's task is the code {note.source!r}: if you trust that, give it as the "
            "task (--task)"
        )
    return naming.task(note.source, **note.parameters)


def film_of(task: Task, network: Network) -> Film:
    task = task.seeded(0)
    for kind, make in _FILMS.items():
        if isinstance(task, kind):
            return make(task, network)  # type: ignore[no-any-return]
    if isinstance(task, Problem) and task.name.startswith("gym"):
        from neatfields.pictures.rendering import playing

        return playing(task, network)  # type: ignore[arg-type]
    raise InputError("only built-in tasks and Gymnasium environments have replays")
