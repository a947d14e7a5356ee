"""Arrays that write ONNX nodes as they are computed with, so that the network's own code can describe it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 13, 7  # old enough for the runtimes that engines embed
BATCH = "characters"


class Symbol:
    """Its first axis is the batch. Plain numbers and numpy arrays that meet it become constants."""

    __array_ufunc__ = None  # numpy leaves `array * symbol` to the symbol

    def __init__(self, graph: "GraphBuilder", name: str) -> None:
        self.graph, self.name = graph, name

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Symbol":
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Any) -> "Symbol":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Symbol":
        return self.op("Sub", other)

    def __rsub__(self, other: Any) -> "Symbol":
        return self.graph.op("Sub", other, self)

    def __mul__(self, other: Any) -> "Symbol":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Symbol":
        return self.op("Div", other)

    def __pow__(self, other: Any) -> "Symbol":
        return self.op("Pow", other)

    def __matmul__(self, other: Any) -> "Symbol":
        return self.op("MatMul", other)

    __radd__, __rmul__ = __add__, __mul__

    def __getitem__(self, index: tuple[slice | None, ...]) -> "Symbol":
        """Takes slices, and None for a new axis."""
        result = self
        for axis, part in enumerate(index):
            if part is None:
                result = result.op("Unsqueeze", _whole(axis))
            elif part != slice(None):
                bounds = part.start or 0, 2**31 - 1 if part.stop is None else part.stop, axis, part.step or 1
                result = result.op("Slice", *map(_whole, bounds))
        return result

    def reshape(self, *shape: int) -> "Symbol":
        return self.op("Reshape", _whole(*shape))

    def take(self, indices: Sequence[int] | np.ndarray) -> "Symbol":
        """Along axis 1."""
        return self.op("Gather", _whole(*indices), axis=1)

    def rows_of(self, table: np.ndarray) -> "Symbol":
        """The rows that these (batch, 1) numbers pick."""
        return self.graph.op("Gather", table, self.reshape(-1).op("Cast", to=TensorProto.INT64))

    def length(self) -> "Symbol":
        """Along the last axis, which is kept."""
        return self.op("ReduceL2", axes=[-1])

    def clip(self, lowest: Any, highest: Any) -> "Symbol":
        return self.op("Max", lowest).op("Min", highest)

    def above(self, other: Any) -> "Symbol":
        """1 where this is the greater, and otherwise 0."""
        return self.op("Greater", other).op("Cast", to=TensorProto.FLOAT)


def _whole(*numbers: int) -> np.ndarray:
    return np.array(numbers, np.int64)


def joined(parts: Sequence[Symbol], axis: int = 1) -> Symbol:
    return parts[0].op("Concat", *parts[1:], axis=axis)


class GraphBuilder:
    """The graph so far."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def constant(self, value: Any) -> Symbol:
        whole = isinstance(value, np.ndarray) and value.dtype == np.int64
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value if whole else np.asarray(value, np.float32), name))
        return Symbol(self, name)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Symbol:
        names = [(each if isinstance(each, Symbol) else self.constant(each)).name for each in inputs]
        name = f"{kind}{len(self._nodes)}"  # the node's too: onnxruntime 1.19 cannot optimise nodes with no name
        self._nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return Symbol(self, name)

    def input(self, name: str, *shape: int) -> Symbol:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [BATCH, *shape]))
        return Symbol(self, name)

    def output(self, name: str, value: Symbol, *shape: int) -> None:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [BATCH, *shape]))

    def finished(self, notes: dict[str, str]) -> onnx.ModelProto:
        graph = helper.make_graph(self._nodes, "step", self._inputs, self._outputs, self._constants)
        versions = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, producer_name="footwork", opset_imports=versions, ir_version=IR_VERSION)
        helper.set_model_props(model, notes)
        onnx.checker.check_model(model, full_check=True)
        return model
