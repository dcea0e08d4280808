"""A network's structure: its fields, and the neurons of a field's element."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import sparse

from neatfields.errors import InputError
from neatfields.model import Network
from neatfields.pictures.anatomy import Anatomy, Field
from neatfields.pictures.canvas import Picture, counted
from neatfields.pictures.graphs import Graph, draw_graph

_KEY = "Red excites and blue inhibits. Dashed connections are lateral."


def network(model: Network) -> Picture:
    """Its fields, or its neurons if it is a plain network."""
    anatomy = Anatomy(model.contents)
    inner = [field for field in anatomy.fields if field.role == "internal"]
    return (
        fields(model)
        if len(inner) > 1 or any(one.area > 1 for one in anatomy.fields)
        else element(model)
    )


def fields(model: Network) -> Picture:
    """The fields, and the sum of the connections between each two."""
    anatomy, picture = Anatomy(model.contents), Picture(8, 4)
    joints, count = anatomy.joints, len(anatomy.fields)
    pairs = anatomy.field_of[joints.row], anatomy.field_of[joints.col]
    summed = sparse.coo_array((joints.data, pairs), (count, count)).tocsr().tocoo()
    apart = summed.row != summed.col
    graph = Graph(
        [_described(field) for field in anatomy.fields],
        [field.role for field in anatomy.fields],
        summed.col[apart],
        summed.row[apart],
        summed.data[apart],
        np.zeros(apart.sum(), np.bool_),
    )
    axes = picture.subplots()
    note = draw_graph(axes, graph, boxes=True)
    size = f"{counted(model.neurons, 'neuron')}, {counted(model.connections, 'connection')}"
    axes.set_title(f"Fields: {size}{note}")
    return picture


def element(model: Network, field: int = 1) -> Picture:
    """The neurons in each element of an internal field, with all that they read and feed."""
    anatomy, picture = Anatomy(model.contents), Picture(8, 4.5)
    inner = [one for one in anatomy.fields if one.role == "internal"]
    if field not in range(1, max(len(inner), 1) + 1):
        raise InputError(f"there is no field {field!r}: give 1 to {max(len(inner), 1)}")
    axes, chosen = picture.subplots(), inner[field - 1] if inner else None
    note = draw_element(axes, anatomy, chosen)
    axes.set_title(
        (_described(chosen).replace("\n", ": ", 1).replace("\n", ", ") if chosen else "No neurons")
        + note
    )
    picture.supxlabel(_KEY, fontsize="small")
    return picture


def draw_element(axes: Axes, anatomy: Anatomy, field: Field | None, scale: float = 1.0) -> str:
    joints = anatomy.joints
    own = np.array(field.units if field else [], np.int64)
    reads, feeds = np.isin(joints.row, own), np.isin(joints.col, own)
    if field is None:
        reads = feeds = np.ones(joints.nnz, np.bool_)
    only_field = sum(one.role == "internal" for one in anatomy.fields) <= 1
    outputs = [unit for one in anatomy.fields if one.role == "output" for unit in one.units]
    before = np.setdiff1d(joints.col[reads], own)
    after = np.setdiff1d(outputs if only_field else joints.row[feeds], own)
    # A unit of another field may both feed this one and read it, and then stands on both sides.
    sources, targets = np.zeros((2, len(anatomy.field_of)), np.int64)
    sources[before] = np.arange(len(before))
    sources[own] = targets[own] = len(before) + np.arange(len(own))
    targets[after] = len(before) + len(own) + np.arange(len(after))

    shown = reads | feeds
    labels = [
        f"{unit - own[0]}"
        + ("" if (name := anatomy.activation_of(unit)) == "tanh" else f"\n{name}")
        for unit in own
    ]
    graph = Graph(
        [*map(anatomy.name_of, before), *labels, *map(anatomy.name_of, after)],
        ["input"] * len(before) + ["internal"] * len(own) + ["output"] * len(after),
        sources[joints.col[shown]],
        targets[joints.row[shown]],
        joints.data[shown],
        (reads & feeds & _crosses_cells(anatomy, field))[shown],
    )
    return draw_graph(axes, graph, scale=scale)


def _crosses_cells(anatomy: Anatomy, field: Field | None) -> NDArray[np.bool_]:
    """For each joint within the field, whether some of its links come from another element."""
    if field is None:
        return np.zeros(anatomy.joints.nnz, np.bool_)
    place = np.zeros(len(anatomy.unit_of), np.int64)
    place[field.cells] = np.arange(field.area).reshape(field.cells.shape[1:])
    links, count = anatomy.links.tocoo(), len(anatomy.field_of)
    crossing = place[links.row] != place[links.col]
    pairs = anatomy.unit_of[links.row[crossing]] * count + anatomy.unit_of[links.col[crossing]]
    return np.isin(anatomy.joints.row.astype(np.int64) * count + anatomy.joints.col, pairs)


def _described(field: Field) -> str:
    units, height, width = field.cells.shape
    kind = "neuron" if field.role == "internal" else "channel"
    return f"{field.name}\n{height}x{width}\n{counted(units, kind)}"
