"""A network as an ONNX graph from `observation` and `state` to `action` and `next_state`.

Rows that do not depend on each other are worked out together. Each adds its links one at a time,
in a Scan, since a matrix product would round in another order than the runtime.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from neatfields.exports.formulas import ARGUMENT, formula
from neatfields.exports.listing import Listing, description
from neatfields.model_file import Contents
from neatfields.network.activations import Activation
from neatfields.shapes import Ports

_OPSET, _IR_VERSION = 13, 7
_OPERATORS = {
    "multiply": "Mul",
    "divide": "Div",
    "min": "Min",
    "max": "Max",
    "abs": "Abs",
    "nearest_whole": "Round",
}


class _Graph:
    def __init__(self, prefix: str = "t") -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._names = (f"{prefix}{number}" for number in itertools.count())

    def add(self, operator: str, *operands: Any, name: str = "", **attributes: Any) -> str:
        """Operands are the names of values, or NumPy's arrays and numbers."""
        names = [one if isinstance(one, str) else self._constant(one) for one in operands]
        name = name or next(self._names)
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def widened(self, value: Any) -> Any:
        is_name = isinstance(value, str)
        return self.add("Cast", value, to=TensorProto.DOUBLE) if is_name else np.float64(value)

    def rounded_sum(self, product: str, addend: Any) -> str:
        """The end of a fused multiply-add, whose product is exact in double precision."""
        total = self.add("Add", product, self.widened(addend))
        return self.add("Cast", total, to=TensorProto.FLOAT)

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), name := next(self._names)))
        return name


def onnx_model(model: Contents) -> bytes:
    listing, graph = Listing.of(model), _Graph()
    inputs, neurons = listing.inputs, listing.neurons
    flat = graph.add("Flatten", "observation", axis=1)
    scaled = graph.add(
        "Div", graph.add("Sub", flat, listing.offsets[:inputs]), listing.scales[:inputs]
    )
    # Column 0 is a constant 1, which biases and padding read.
    values = graph.add("Pad", scaled, np.array([0, 1, 0, 0], np.int64), np.float32(1))
    values = graph.add("Concat", values, "state", axis=1)
    columns = 1 + np.arange(listing.first_row + len(listing.biases), dtype=np.int64)
    width = 1 + listing.first_row
    for level in _levels(listing):
        parts = [_rows(graph, listing, rows, values, columns) for rows in level]
        values, rows = graph.add("Concat", values, *parts, axis=1), np.concatenate(level)
        columns[listing.first_row + rows] = width + np.arange(len(rows))
        width += len(rows)

    first_output = listing.first_row + neurons
    graph.add(
        "Gather", values, columns[listing.first_row : first_output], axis=1, name="next_state"
    )
    outputs = graph.add("Gather", values, columns[first_output:], axis=1)
    outputs = graph.add("Mul", outputs, listing.scales[inputs:])
    outputs = graph.add("Add", outputs, listing.offsets[inputs:])
    input_shape, output_shape = _shape(model.interface.inputs), _shape(model.interface.outputs)
    graph.add("Reshape", outputs, np.array([0, *output_shape], np.int64), name="action")
    proto = helper.make_graph(
        graph.nodes,
        "neatfields",
        [_batch("observation", *input_shape), _batch("state", neurons)],
        [_batch("action", *output_shape), _batch("next_state", neurons)],
        graph.constants,
    )
    whole = helper.make_model(
        proto,
        producer_name="neatfields",
        doc_string="\n".join(description(model)),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
    )
    return bytes(whole.SerializeToString())


def _levels(listing: Listing) -> list[list[NDArray[np.int64]]]:
    """Levels of groups of rows. A group has one activation, and similar numbers of links."""
    depths = np.zeros(listing.first_row + len(listing.biases), np.int64)
    levels: dict[int, dict[tuple[int, int], list[int]]] = {}
    for row, (first, end) in enumerate(itertools.pairwise(listing.first_link.tolist())):
        depth = depths[listing.first_row + row] = 1 + depths[listing.sources[first:end]].max(
            initial=0
        )
        group = listing.activations[row], (end - first).bit_length()
        levels.setdefault(depth, {}).setdefault(group, []).append(row)
    return [list(map(np.array, levels[depth].values())) for depth in sorted(levels)]


def _rows(
    graph: _Graph,
    listing: Listing,
    rows: NDArray[np.int64],
    values: str,
    columns: NDArray[np.int64],
) -> str:
    firsts, ends = listing.first_link[rows], listing.first_link[rows + 1]
    ones = graph.add("Gather", values, np.zeros(len(rows), np.int64), axis=1)
    total = graph.add("Mul", ones, listing.biases[rows])
    links = firsts + np.arange((ends - firsts).max())[:, None]
    if len(links):
        is_real, links = links < ends, np.minimum(links, len(listing.sources) - 1)
        read = graph.add("Gather", values, columns[listing.sources[links]] * is_real, axis=1)
        products = graph.add(
            "Mul", graph.widened(read), np.float64(listing.weights[links] * is_real)
        )
        total = graph.add(
            "Scan", total, products, body=_addition(total), num_scan_inputs=1, scan_input_axes=[1]
        )
    return _activated(graph, Activation(listing.activations[rows[0]]), total)


def _addition(prefix: str) -> Any:
    body, total, product = _Graph(f"{prefix}_"), f"{prefix}_total", f"{prefix}_product"
    result = body.rounded_sum(product, total)
    typed = helper.make_tensor_value_info
    inputs = [typed(total, TensorProto.FLOAT, None), typed(product, TensorProto.DOUBLE, None)]
    return helper.make_graph(body.nodes, "add", inputs, [typed(result, TensorProto.FLOAT, None)])


def _activated(graph: _Graph, activation: Activation, total: str) -> str:
    names = {ARGUMENT: total}
    for result, kind, listed in formula(activation):
        operands = [names[one] if isinstance(one, str) else np.float32(one) for one in listed]
        if kind == "fma":
            product = graph.add("Mul", *map(graph.widened, operands[:2]))
            names[result] = graph.rounded_sum(product, operands[2])
        else:
            names[result] = graph.add(_OPERATORS[kind], *operands)
    return names[result]


def _shape(ports: Ports) -> tuple[int, ...]:
    return (ports.size,) if ports.names else ports.shapes[0]


def _batch(name: str, *shape: int) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
