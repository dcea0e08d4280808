"""One table of results, for a terminal, as Markdown and as CSV."""

import csv
import io
import math
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rich.cells import cell_len

from neatfields.experiments.statistics import Estimate

Entry: TypeAlias = str | float | Estimate

_FORMULA_STARTS = ("=", "+", "-", "@")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")  # Not the _ within a word.


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]

    def __str__(self) -> str:
        lines = self._shown()
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(
                text + " " * (width - cell_len(text))
                for text, width in zip(line, widths, strict=True)
            ).rstrip()
            for line in lines
        )

    def markdown(self) -> str:
        lines = self._shown()
        header, *rows = (
            "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", text) for text in line) + " |"
            for line in lines
        )
        return "\n".join([header, "|---" * len(lines[0]) + "|", *rows]) + "\n"

    def csv(self) -> str:
        """Numbers are not rounded, and an interval's ends have their own columns."""
        header = [
            name + suffix
            for name, entry in zip(self.header, self.rows[0], strict=True)
            for suffix in (("", " low", " high") if isinstance(entry, Estimate) else ("",))
        ]
        rows = ([value for entry in row for value in _values(entry)] for row in self.rows)
        csv.writer(text := io.StringIO()).writerows([header, *rows])
        return text.getvalue()

    def _shown(self) -> list[list[str]]:
        """Without the columns that are empty."""
        lines = [list(self.header), *([shown(entry) for entry in row] for row in self.rows)]
        filled = [column for column in zip(*lines, strict=True) if any(column[1:])]
        return [list(line) for line in zip(*filled, strict=True)]


def shown(entry: Entry) -> str:
    if isinstance(entry, str):
        return " ".join(entry.split())
    if isinstance(entry, Estimate):
        value, low, high = map(shown, entry)
        return f"{value} ({low} to {high})" if low != high else value
    if math.isnan(entry):
        return ""
    return f"{entry:,.0f}" if 100 <= abs(entry) < 1e12 else f"{entry:.3g}"


def _values(entry: Entry) -> list[str | float]:
    if isinstance(entry, str):
        text = shown(entry)
        return ["'" + text if text.startswith(_FORMULA_STARTS) else text]
    values = entry if isinstance(entry, Estimate) else [entry]
    return ["" if math.isnan(value) else value for value in values]
