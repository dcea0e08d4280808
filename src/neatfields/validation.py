"""Turn what users type into typed structures, or into an error that names the mistake."""

import difflib
import functools
import importlib.util
import math
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.errors import InputError

Structure = TypeVar("Structure", bound=msgspec.Struct)
Item = TypeVar("Item")

_MOST_CHOICES_LISTED = 24


def unknown(kind: str, name: object, choices: Collection[str]) -> InputError:
    """The error for a name that is not among the choices."""
    if not choices:
        return InputError(f"unknown {kind} {name!r}: there are none, so leave it out")
    likeness = 0.6 if len(choices) <= _MOST_CHOICES_LISTED else 0.0
    nearest = difflib.get_close_matches(str(name), choices, n=1, cutoff=likeness)
    fix = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {kind} {name!r}: {fix}")


def look_up(kind: str, name: object, choices: Mapping[str, Item]) -> Item:
    if not isinstance(name, str) or name not in choices:
        raise unknown(kind, name, choices)
    return choices[name]


def checked(kind: str, values: Mapping[str, Any], structure: type[Structure]) -> dict[str, Any]:
    """The values, each converted to the type of the structure's field of that name."""
    fields = typed_fields(structure)
    return {
        name: _converted(f"{kind} {name!r}", value, look_up(kind, name, fields))
        for name, value in values.items()
    }


@functools.cache
def typed_fields(structure: type[msgspec.Struct]) -> dict[str, Any]:
    """Fields without a type of their own hold objects, which are not for users to type."""
    fields = msgspec.structs.fields(structure)
    return {field.name: field.type for field in fields if field.type is not Any}


def require_extra(module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f'this needs {module}: in the neatfields folder, run pip install ".[{extra}]"'
        )


def fitness_value(value: Any, index: int) -> float:
    if isinstance(value, float) and math.isfinite(value):
        return value
    number = np.asarray(value)
    if number.size != 1 or number.dtype.kind not in "biuf" or not np.isfinite(number).all():
        raise InputError(f"network {index} has the fitness {value!r}: give one finite number")
    return float(number.item())


def fitness_values(values: Any, count: int) -> NDArray[np.float64]:
    """A copy of one finite number for each network."""
    if isinstance(values, Mapping | str) or not np.iterable(values):
        raise InputError(f"expected a list of {count} fitness values, got {type(values).__name__}")
    listed = values if isinstance(values, np.ndarray) else list(values)
    if len(listed) != count:
        raise InputError(
            f"expected {count} fitness values, one for each network, got {len(listed)}"
        )
    is_plain = isinstance(listed, np.ndarray) and listed.dtype == np.float64 and listed.ndim == 1
    if is_plain and np.isfinite(listed).all():
        return np.array(listed)
    return np.array([fitness_value(value, index) for index, value in enumerate(listed)])


def _converted(label: str, value: Any, annotation: Any) -> Any:
    plain = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
    if isinstance(plain, float) and not math.isfinite(plain):
        raise InputError(f"{label} cannot be {plain!r}: give a finite number")
    try:
        return msgspec.convert(plain, annotation)
    except msgspec.ValidationError as error:
        expected = msgspec.inspect.type_info(annotation)
        if isinstance(expected, msgspec.inspect.Metadata):
            expected = expected.type
        if isinstance(expected, msgspec.inspect.LiteralType):
            raise unknown(f"value of {label},", plain, list(map(str, expected.values))) from None
        reason = str(error)[0].lower() + str(error)[1:].replace("`", "")
        raise InputError(f"{label} cannot be {plain!r}: {reason}") from None
