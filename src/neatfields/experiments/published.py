"""The papers' experiments and conclusions, read from the two data files beside this one."""

import csv
import math
import tomllib
from importlib import resources
from typing import Literal, NamedTuple

import msgspec

from neatfields.experiments.setup import Setup
from neatfields.search.config import parsed_words


class Cell(NamedTuple):
    table: str
    setup: Setup
    success: float  # NaN, like `evaluations`, where the paper gives none.
    evaluations: float
    # Means of measures. A name that begins with "solved." or "failed." is of those runs alone.
    figures: dict[str, float]


class Conclusion(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    pairs: list[tuple[str, str]]  # Names of cells. The paper finds each first `finding`.
    finding: Literal["better", "alike", "worse"] = "better"
    fewer: str | None = None  # A measure that decides in place of the evaluations.
    more: str | None = None


def cells(runs: int | None = None) -> dict[str, Cell]:
    found: dict[str, Cell] = {}
    for row in csv.DictReader(_text("published.csv").splitlines()):
        values = parsed_words(row["setup"])
        parameters = [f"{key}={value}".lower() for key, value in values.get("task", {}).items()]
        name = " ".join(filter(None, [row["task"], *parameters, values["preset"], row["variant"]]))
        start = found[row["start"]].setup if row["start"] else None
        setup = Setup.of(name, row["task"], values, runs or int(row["runs"]), start)
        figures = (figure.split("=") for figure in row["figures"].split())
        found[name] = Cell(
            row["table"],
            setup,
            float(row["success"] or math.nan),
            float(row["evaluations"] or math.nan),
            {key: float(value) for key, value in figures},
        )
    return found


def conclusions() -> list[Conclusion]:
    return msgspec.convert(tomllib.loads(_text("conclusions.toml"))["conclusion"], list[Conclusion])


def _text(name: str) -> str:
    return resources.files("neatfields.experiments").joinpath(name).read_text("utf-8")
