"""The built-in tasks, by name."""

from typing import Any

from neatfields.tasks import patterns, poles
from neatfields.tasks.area_borders import AreaBorders
from neatfields.tasks.arm import Reaching
from neatfields.tasks.base import Task
from neatfields.tasks.large_square import LargeSquare
from neatfields.tasks.recall import Recall
from neatfields.tasks.xor import Xor
from neatfields.validation import checked, look_up

TASKS: dict[str, type[Task]] = {
    task_type.name: task_type
    for task_type in (
        Xor,
        poles.SinglePole,
        poles.SinglePoleNoVelocity,
        poles.DoublePole,
        poles.DoublePoleNoVelocity,
        poles.DoublePoleAntiWiggle,
        Recall,
        LargeSquare,
        patterns.FourPatterns,
        patterns.FourTextures,
        patterns.SixTextures,
        patterns.TwoOrientations,
        AreaBorders,
        Reaching,
    )
}


def built_in(name: str, /, **parameters: Any) -> Task:
    task_type = look_up("task", name, TASKS)
    return task_type(**checked(f"{name} parameter", parameters, task_type))
