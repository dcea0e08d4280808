"""Draw nodes in columns, by their distance from the inputs, and the edges between them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import FancyArrowPatch
from matplotlib.transforms import Affine2D, ScaledTranslation
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from neatfields.pictures.canvas import INK, NEGATIVE, POSITIVE

ROLE_COLOURS = {"input": "#d9f0d3", "internal": "#ffffff", "output": "#fee8c8"}
_MOST_ARROWS, _MOST_LINES = 150, 600
_MOST_LABELLED_IN_A_COLUMN = 20
_TALLEST_COLUMN = 8


class Graph(NamedTuple):
    labels: Sequence[str]
    roles: Sequence[str]  # Inputs go to the left and outputs to the right.
    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    weights: NDArray[np.float64]
    dashed: NDArray[np.bool_]


def draw_graph(axes: Axes, graph: Graph, boxes: bool = False, scale: float = 1.0) -> str:
    """Returns a note of what was left out."""
    columns = _columns(graph)
    places, crowds = _places(graph, columns), np.bincount(columns)[columns]
    axes.set(xlim=(-0.16, 1.16), ylim=(-0.03, 1.08))
    axes.set_axis_off()
    room = np.maximum(crowds, 1.3 * len(np.unique(columns)))
    radii = scale * np.clip(120 / room, 1, 13)
    colours = [ROLE_COLOURS[role] for role in graph.roles]
    axes.scatter(
        places[:, 0],
        places[:, 1],
        (2 * radii) ** 2,
        colours,
        edgecolors=INK,
        linewidths=list(radii / 14),
        zorder=3,
    )
    for node in np.flatnonzero(room <= _MOST_LABELLED_IN_A_COLUMN).tolist():
        style: dict[str, Any] = {"fontsize": scale * min(9, 130 / room[node]), "va": "center"}
        shift = 0 if boxes else {"input": -1, "internal": 0, "output": 1}[graph.roles[node]]
        if boxes:
            style["bbox"] = {"boxstyle": "round,pad=0.5", "fc": colours[node], "ec": INK}
        axes.annotate(
            graph.labels[node],
            tuple(places[node]),
            (shift * (radii[node] + 3), 0),
            textcoords="offset points",
            ha=("center", "left", "right")[shift],
            zorder=4,
            **style,
        )

    strongest = np.argsort(-abs(graph.weights))[:_MOST_LINES]
    shown = Graph(*graph[:2], *(column[strongest] for column in graph[2:]))  # type: ignore[arg-type]
    _draw_edges(axes, shown, places, np.where(boxes, 2.3 * radii, radii), scale)
    if len(strongest) < len(graph.weights):
        return f" (the strongest {len(strongest):,} of {len(graph.weights):,} connections)"
    return ""


def _columns(graph: Graph) -> NDArray[np.int64]:
    roles, count = np.array(graph.roles), len(graph.roles)
    edges = sparse.csr_array(
        (np.ones(len(graph.sources)), (graph.sources, graph.targets)), (count, count)
    )
    outputs = np.flatnonzero(roles == "output")
    distances = (
        dijkstra(edges.T, indices=outputs, min_only=True) if len(outputs) else np.ones(count)
    )
    inner = np.flatnonzero(roles == "internal")
    order = inner[np.argsort(-distances[inner], kind="stable")]
    # A tall column is split, so that the picture fills its room.
    tallest = max(_TALLEST_COLUMN, int(np.sqrt(len(inner))))
    columns = np.zeros(count, np.int64)
    for distance in np.unique(distances[inner])[::-1]:
        group = order[distances[order] == distance]
        parts = -(-len(group) // tallest)
        columns[group] = columns.max() + 1 + np.arange(len(group)) * parts // len(group)
    columns[outputs] = columns.max() + 1
    return columns


def _places(graph: Graph, columns: NDArray[np.int64]) -> NDArray[np.float64]:
    places = np.column_stack([columns / max(columns.max(), 1), np.zeros(len(columns))])
    for column in np.unique(columns):
        (nodes,) = (columns == column).nonzero()
        # Inner columns stand off the line, so that edges which skip one miss its nodes.
        lift = 0.22 * (-1) ** column if graph.roles[nodes[0]] == "internal" else 0
        places[nodes, 1] = 1 - (np.arange(len(nodes)) + 0.5 + lift) / len(nodes)
    return places


def _draw_edges(
    axes: Axes, graph: Graph, places: NDArray[np.float64], radii: NDArray[Any], scale: float
) -> None:
    strengths = abs(graph.weights) / (abs(graph.weights).max(initial=0) or 1)
    colours = to_rgba_array([NEGATIVE, POSITIVE])[(graph.weights >= 0).astype(int)]
    colours[:, 3] = 0.35 + 0.55 * strengths
    if len(strengths) > _MOST_ARROWS:
        colours[:, 3] /= 2
        lines = np.stack([places[graph.sources], places[graph.targets]], axis=1)
        axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=0.3 + strengths))
        return
    for edge, (source, target) in enumerate(zip(graph.sources, graph.targets, strict=True)):
        start, end = places[source], places[target]
        bend = 0.1 if start[0] < end[0] else 0.25
        style: dict[str, Any] = {"shrinkA": radii[source], "shrinkB": radii[target]}
        transform: Any = axes.transData
        if source == target:  # A loop, laid out in points about its node.
            transform = Affine2D().scale(radii[source] / 72) + axes.figure.dpi_scale_trans
            transform += ScaledTranslation(start[0], start[1], axes.transData)  # type: ignore[arg-type]
            side = -1 if graph.dashed[edge] else 1
            start, end = np.array([[0.6, 0.8], [-0.6, 0.8]]) * side
            bend, style = 2.2, {"shrinkA": 0, "shrinkB": 0}
        arrow = FancyArrowPatch(
            tuple(start),
            tuple(end),
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend + 0.15 * graph.dashed[edge]}",
            mutation_scale=9 * scale,
            color=colours[edge],
            linewidth=scale * (0.6 + 2 * strengths[edge]),
            linestyle=(0, (3, 1.5)) if graph.dashed[edge] else "solid",
            transform=transform,
            **style,
        )
        axes.add_artist(arrow)
