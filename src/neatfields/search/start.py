"""The champions that a run may start from."""

import os
from collections.abc import Sequence
from typing import TypeAlias

from neatfields.errors import InputError
from neatfields.model import Network, load
from neatfields.search.result import Result

Champion: TypeAlias = Result | Network | str | os.PathLike[str]
Start: TypeAlias = Champion | Sequence[Champion]


def champions_of(start: Start | None) -> list[Network]:
    if start is None:
        return []
    champions = start if isinstance(start, list | tuple) else [start]
    if not champions:
        raise InputError("start is empty: give at least one champion, or leave it out")
    return [_network(champion) for champion in champions]


def _network(champion: object) -> Network:
    if isinstance(champion, Network):
        return champion
    if isinstance(champion, Result):
        return champion.best
    if isinstance(champion, str | os.PathLike):
        return load(champion)
    raise InputError(f"cannot start from {champion!r}: give a result, a network or a path")
