"""Evolve neural networks, their structure and their weights."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import neatfields.pictures as pictures
    from neatfields.errors import InputError
    from neatfields.experiments.comparison import compare
    from neatfields.experiments.reproduction import reproduce
    from neatfields.flock import Flock
    from neatfields.model import Network, load
    from neatfields.problems.naming import task
    from neatfields.search.asking import Search
    from neatfields.search.evolve import evolve, resume
    from neatfields.search.result import Result, Status
    from neatfields.search.stages import Stage, evolve_in_stages
    from neatfields.tasks.compiled import compiled_task

__all__ = [
    "Flock",
    "InputError",
    "Network",
    "Result",
    "Search",
    "Stage",
    "Status",
    "compare",
    "compiled_task",
    "evolve",
    "evolve_in_stages",
    "load",
    "pictures",
    "reproduce",
    "resume",
    "task",
]

# Imported on first use, so that `neatfields --help` does not wait for Numba.
_HOMES = {
    "InputError": "errors",
    "Network": "model",
    "Result": "search.result",
    "Stage": "search.stages",
    "evolve_in_stages": "search.stages",
    "Status": "search.result",
    "evolve": "search.evolve",
    "resume": "search.evolve",
    "load": "model",
    "task": "problems.naming",
    "compare": "experiments.comparison",
    "reproduce": "experiments.reproduction",
    "Flock": "flock",
    "Search": "search.asking",
    "compiled_task": "tasks.compiled",
}


def __getattr__(name: str) -> Any:
    if name == "pictures":
        return importlib.import_module("neatfields.pictures")
    if name not in _HOMES:
        raise AttributeError(f"module 'neatfields' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"neatfields.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
