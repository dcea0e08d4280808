"""Make a task of whatever users give: a name, an environment, a function or a file."""

import inspect
import runpy
from pathlib import Path
from typing import Any

import msgspec

from neatfields.errors import InputError
from neatfields.problems.function import FitnessFunction
from neatfields.shapes import Shapes
from neatfields.tasks.base import Task
from neatfields.tasks.registry import built_in
from neatfields.validation import checked, look_up, require_extra


def task(source: Any, /, **parameters: Any) -> Task:
    """A task with some parameters changed, such as `task("recall", bits=2)`.

    `source` is a built-in task's name, "gym:ID", "FILE.py:NAME", a task, a Gymnasium environment,
    a vector environment, a function that makes one, or a fitness function with the parameters
    `inputs` and `outputs`.
    """
    if not isinstance(source, str) and parameters.keys() & {"inputs", "outputs"}:
        function = source.function if isinstance(source, FitnessFunction) else source
        source = as_task(function, parameters.pop("inputs", None), parameters.pop("outputs", None))
    if isinstance(source, Task):
        changes = parameters and checked(f"{source.name} parameter", parameters, type(source))
        return msgspec.structs.replace(source, **changes) if changes else source
    if not isinstance(source, str):
        return _gym_task(source, parameters)
    if source.startswith("gym:"):
        return _gym_task(source.removeprefix("gym:"), parameters)
    file, _, name = source.rpartition(":")
    if file.endswith(".py"):
        path = Path(file)
        defined = task(_defined_in(path, name), **parameters)
        return msgspec.structs.replace(defined, origin=f"{path.absolute()}:{name}")
    if source.endswith(".py"):
        raise InputError(f"{source} names no task: write it as {source}:NAME")
    return built_in(source, **parameters)


def names_code(source: str) -> bool:
    """Whether `task` would run a file or import a module that the text names."""
    return ":" in source.removeprefix("gym:")


def as_task(source: Any, inputs: Shapes | None = None, outputs: Shapes | None = None) -> Task:
    if inputs is None and outputs is None:
        return task(source)
    if not callable(source):
        raise InputError("`inputs` and `outputs` are for a fitness function: leave them out")
    if inputs is None or outputs is None:
        raise InputError("a fitness function needs both `inputs` and `outputs`: give the other too")
    return FitnessFunction(function=source, shapes=(inputs, outputs))


def _gym_task(source: Any, parameters: dict[str, Any]) -> Task:
    if inspect.isfunction(source):
        try:
            inspect.signature(source).bind()
        except TypeError:
            raise InputError("a fitness function needs `inputs` and `outputs`: give both") from None
    require_extra("gymnasium", "gym")
    from neatfields.problems.gym import GymTask

    return GymTask(source=source, **checked("gym parameter", parameters, GymTask))


def _defined_in(path: Path, name: str) -> Any:
    if not path.is_file():
        raise InputError(f"there is no file {path}: check the path")
    defined = runpy.run_path(str(path))
    return look_up(
        f"name in {path},", name, {key: defined[key] for key in defined if key[0] != "_"}
    )
