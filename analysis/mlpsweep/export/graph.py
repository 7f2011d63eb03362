"""A model as an ONNX graph, in double precision throughout."""

import json
from itertools import count, pairwise
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ..stored import AS_NUMBER, Column, Embedding, Inputs, Member, StoredModel

OPSETS = {"": 14, "ai.onnx.ml": 2}
IR_VERSION = 7  # The one that goes with those opsets, so that older runtimes load the graph.
UNSEEN, MISSING = -1, -3  # What a label becomes if it has no index.
ONE_STEP = {"linear": "Identity", "logistic": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}


class Graph:
    """Collects nodes. A value is known by its name; any other argument becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._taken: set[str] = set()

    def name(self, wanted: str) -> str:
        """A name that is not in use, since a column may be called anything."""
        name = wanted
        for number in count(2):
            if name and name not in self._taken:
                break
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def __call__(self, operator: str, *inputs: Any, result: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = self.name(result or f"{operator}_{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: Any) -> str:
        name = self.name(f"constant_{len(self.constants)}")
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name


def onnx_model(model: StoredModel) -> onnx.ModelProto:
    """An input for each column, of shape [rows, 1]: doubles, or strings for labels."""
    graph = Graph()
    inputs = [
        _declare(graph.name(column.name), column.labels is not None, 1) for column in model.columns
    ]
    cells = [
        _cells(graph, declared.name, column, model.missing_cells)
        for declared, column in zip(inputs, model.columns, strict=True)
    ]
    table = graph("Concat", *cells, axis=1)
    shares = [_member(graph, table, member) for member in model.members]

    classifies = model.task == "classify"
    mean = graph("Sum", *shares, result="probabilities" if classifies else "values")
    outputs = [_declare(mean, False, len(model.names))]
    if classifies:
        likeliest = graph("ArgMax", mean, axis=1)
        label = graph("Gather", np.array(model.names, dtype=object), likeliest, result="label")
        outputs.append(_declare(label, True, 1))
    result = helper.make_model(
        helper.make_graph(graph.nodes, "mlpsweep", inputs, outputs, graph.constants),
        producer_name="mlpsweep",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid(*each) for each in OPSETS.items()],
    )
    labels = {each.name: each.labels for each in model.columns if each.labels is not None}
    helper.set_model_props(
        result, {"outputs": json.dumps(model.names), "labels": json.dumps(labels)}
    )
    return result


def _declare(name: str, is_text: bool, width: int) -> onnx.ValueInfoProto:
    kind = TensorProto.STRING if is_text else TensorProto.DOUBLE
    return helper.make_tensor_value_info(name, kind, ["rows", width])


def _cells(graph: Graph, values: str, column: Column, missing_cells: list[str]) -> str:
    """A column as numbers: a label is its index, and a missing cell is NaN."""
    stands_for_gap = column.no_reading
    if column.labels is not None:
        indices = dict.fromkeys(["", *missing_cells], MISSING)
        indices |= {label: index for index, label in enumerate(column.labels)}
        encoded = graph(
            "LabelEncoder", values, domain="ai.onnx.ml", keys_strings=list(indices),
            values_int64s=list(indices.values()), default_int64=UNSEEN,
        )  # fmt: skip
        values, stands_for_gap = graph("Cast", encoded, to=TensorProto.DOUBLE), float(MISSING)
    if np.isnan(stands_for_gap):
        return values
    return graph("Where", graph("Equal", values, stands_for_gap), np.nan, values)


def _member(graph: Graph, table: str, member: Member) -> str:
    """One net's outputs in the targets' units, times its share."""
    x = _embedded(graph, _encoded(graph, table, member.inputs), member.embedding)
    for weights, biases, activation in zip(
        member.weights, member.biases, member.activations, strict=True
    ):
        x = _activated(graph, graph("Add", graph("MatMul", x, weights.T), biases), activation)
    scaling = member.outputs
    x = graph("Add", graph("Mul", x, scaling.spread), scaling.centre)
    return graph("Mul", _held(graph, x, scaling.low, scaling.high), member.share)


def _held(graph: Graph, x: str, low: Any, high: Any) -> str:
    if np.isinf(low).all() and np.isinf(high).all():
        return x
    return graph("Min", graph("Max", x, low), high)


def _encoded(graph: Graph, table: str, inputs: Inputs) -> str:
    cells, scaling = graph("Gather", table, inputs.column, axis=1), inputs.scaling
    raw = _held(graph, cells, scaling.low, scaling.high)
    if (inputs.level != AS_NUMBER).any():
        ticks = graph("Equal", cells, inputs.level.astype(float))
        ticks = graph("Cast", ticks, to=TensorProto.DOUBLE)
        raw = graph(
            "Where",
            (inputs.level == AS_NUMBER),
            raw,
            graph("Mul", ticks, 1.0 * (inputs.level >= 0)),
        )
    # Only a NaN differs from itself. Older runtimes have IsNaN for single precision alone.
    raw = graph("Where", graph("Equal", cells, cells), raw, inputs.fill)
    scaled = graph("Div", graph("Sub", raw, scaling.centre), scaling.spread)
    curved = np.diff(inputs.first_knot) > 0
    return graph("Where", curved, _curves(graph, raw, inputs), scaled) if curved.any() else scaled


def _curves(graph: Graph, raw: str, inputs: Inputs) -> str:
    """Each input's curve through its knots, by a binary search that all rows take in step."""
    steps = int(np.diff(inputs.first_knot).max()).bit_length()
    shape = len(inputs.column), 2**steps
    starts, heights, slopes = np.full(shape, np.inf), np.zeros(shape), np.zeros(shape)
    low, high = np.zeros((2, shape[0]))
    for row, (first, end) in enumerate(pairwise(inputs.first_knot)):
        if first < end:
            x, y = inputs.knot_from[first:end], inputs.knot_to[first:end]
            low[row], high[row] = x[0], x[-1]
            starts[row, : len(x)], heights[row, : len(x)] = x, y
            np.divide(np.diff(y), np.diff(x), slopes[row, : len(x) - 1], where=np.diff(x) > 0)
    starts[:, 0] = low
    corners = graph("Identity", starts.ravel())
    value = _held(graph, raw, low, high)
    knot = graph("Identity", np.arange(shape[0]) * shape[1])
    for step in reversed(range(steps)):
        further = graph("Add", knot, 2**step)
        knot = graph(
            "Where", graph("Less", value, graph("Gather", corners, further)), knot, further
        )
    beyond = graph("Sub", value, graph("Gather", corners, knot))
    rise = graph("Mul", beyond, graph("Gather", slopes.ravel(), knot))
    return graph("Add", graph("Gather", heights.ravel(), knot), rise)


def _embedded(graph: Graph, x: str, embedding: Embedding) -> str:
    """The inputs, and then the mixtures of each embedded input's waves."""
    if not len(embedding.inputs):
        return x
    # With the inputs as the first axis, one batched product mixes the waves of all of them.
    chosen = graph(
        "Transpose", graph("Gather", x, embedding.inputs[:, None], axis=1), perm=[1, 0, 2]
    )
    turns = graph("Mul", chosen, embedding.frequencies[:, None, :])
    turns = graph("Add", turns, embedding.phases[:, None, :])
    waves = graph("Sin", graph("Mul", turns, 2 * np.pi))
    mixed = graph("MatMul", waves, embedding.mixing.transpose(0, 2, 1))
    mixed = graph("Flatten", graph("Transpose", mixed, perm=[1, 0, 2]), axis=1)
    return graph("Concat", x, mixed, axis=1)


def _activated(graph: Graph, x: str, activation: str) -> str:
    if activation == "softmax":
        return graph("Softmax", x, axis=1)
    if activation == "symmetric":
        return graph("Sub", graph("Sigmoid", x), 0.5)
    return graph(ONE_STEP[activation], x)
