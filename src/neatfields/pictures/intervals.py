"""Estimates with their intervals, one row for each, beside published figures."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from neatfields.pictures.canvas import NEGATIVE, POSITIVE, Picture, literal

_LONGEST_NAME = 60


class Panel(NamedTuple):
    title: str
    estimates: Sequence[tuple[float, float, float]]  # A value, and its interval's ends.
    published: Sequence[float] = ()
    scale: Literal["linear", "log"] = "linear"


def intervals(names: Sequence[str], panels: Sequence[Panel]) -> Picture:
    filled = [one for one in panels if not all(math.isnan(row[0]) for row in one.estimates)]
    panels, rows = filled or panels[:1], np.arange(len(names))
    picture = Picture(4 + 3 * len(panels), min(1.3 + 0.22 * len(names), 100))
    every = picture.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(every, panels, strict=True):
        values, lows, highs = np.transpose(panel.estimates)
        axes.hlines(rows, lows, highs, color=NEGATIVE)
        axes.plot(values, rows, "o", color=NEGATIVE, markersize=4, label="ours, 95% interval")
        if panel.published:
            axes.plot(panel.published, rows, "x", color=POSITIVE, label="paper")
        axes.set(xlabel=panel.title, xscale=panel.scale)
        if panel.scale == "log":
            low, high = axes.get_xlim()
            axes.set_xlim(low / 1.5, high * 1.5)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1,)))
            axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        axes.grid(alpha=0.25)
    every[0].set_yticks(rows, [literal(name, _LONGEST_NAME) for name in names], fontsize=8)
    every[0].set_ylim(len(names) - 0.5, -0.5)
    if panels[0].published:
        picture.legend(*every[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return picture
