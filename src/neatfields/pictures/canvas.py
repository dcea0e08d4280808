"""What all pictures share. None touches pyplot, and so none disturbs the user's own plots."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

POSITIVE, NEGATIVE, INK, FAINT = "#b2182b", "#2166ac", "#333333", "#999999"
SIGNED = "RdBu_r"
_LONGEST_LABEL = 24


class Picture(Figure):
    def __init__(self, width: float, height: float, layout: Any = "constrained") -> None:
        super().__init__((width, height), dpi=100, layout=layout, facecolor="white")
        FigureCanvasAgg(self)

    def encoded(self, file_format: str) -> bytes:
        self.savefig(buffer := io.BytesIO(), format=file_format)
        return buffer.getvalue()

    def png(self) -> bytes:
        return self.encoded("png")

    _repr_png_ = png


def literal(text: str, longest: int = _LONGEST_LABEL) -> str:
    """A user's text as a label: short, on one line, and never read as a formula."""
    text = " ".join(text.split())
    text = text if len(text) <= longest else f"{text[: longest - 1]}…"
    return text.replace("$", r"\$")


def bare(axes: Axes) -> Axes:
    axes.set(xticks=[], yticks=[])
    return axes


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
