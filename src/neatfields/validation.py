"""Turn what users type into typed structures, or into an error that names the mistake."""

import difflib
import functools
import math
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import msgspec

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
    fields = _field_types(structure)
    return {
        name: _converted(f"{kind} {name!r}", value, look_up(kind, name, fields))
        for name, value in values.items()
    }


@functools.cache
def _field_types(structure: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(structure)}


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
