"""Fitness, species and size over the generations."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from neatfields.errors import InputError
from neatfields.pictures.canvas import FAINT, INK, NEGATIVE, POSITIVE, Picture
from neatfields.search.history import Generation

_MOST_BANDS = 60_000  # Of one species in one generation.
_DECADES_WORTH_A_LOG = 1000


class HasHistory(Protocol):
    @property
    def history(self) -> Sequence[Generation]: ...


def history(run: HasHistory) -> Picture:
    """Of a `Result` or a `Search`."""
    if not (rows := run.history):
        raise InputError("there is no history to draw until the first generation has ended")
    columns = dict(zip(Generation._fields, zip(*rows, strict=True), strict=True))
    picture = Picture(8, 6)
    fitness, species, size = picture.subplots(3, sharex=True, height_ratios=[2, 1.3, 1])
    for axes, name, label, colour in (
        (fitness, "mean_fitness", "mean", NEGATIVE),
        (fitness, "top_fitness", "best of its generation", FAINT),
        (fitness, "best_fitness", "best so far", POSITIVE),
        (size, "connections", "connections", INK),
        (size, "neurons", "neurons", POSITIVE),
    ):
        marker = "." if len(rows) < 30 else None
        axes.plot(columns["generation"], columns[name], color=colour, label=label, marker=marker)
    lowest, highest = min(columns["mean_fitness"]), max(columns["best_fitness"])
    if 0 < lowest < highest / _DECADES_WORTH_A_LOG:
        fitness.set_yscale("log")
    fitness.set_ylabel("fitness")
    _draw_species(species, rows)
    size.set(xlabel="generation", ylabel="size of the best", ylim=(0, None))
    for axis in size.xaxis, size.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True))
    for axes in fitness, size:
        axes.legend(
            fontsize="small",
            ncols=3,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            frameon=False,
            borderpad=0,
            borderaxespad=0.2,
        )
    return picture


def _draw_species(axes: Axes, rows: Sequence[Generation]) -> None:
    """Each species is a band, as thick as it has members."""
    stride = 1 + sum(row.species for row in rows) // _MOST_BANDS
    shown = rows[::stride]
    ends = [*(row.generation - 0.5 for row in shown), rows[-1].generation + 0.5]
    corners, ids = [], []
    for row, left, right in zip(shown, ends, ends[1:], strict=False):
        low = 0
        for species, members in row.census:
            high = low + members
            corners.append([(left, low), (right, low), (right, high), (left, high)])
            ids.append(species)
            low = high
    colours = colormaps["tab20"](np.unique(ids, return_inverse=True)[1] % 20)
    axes.add_collection(PolyCollection(corners, facecolors=colours, antialiased=False))
    axes.autoscale(tight=True)
    axes.set_ylabel("members by species")
