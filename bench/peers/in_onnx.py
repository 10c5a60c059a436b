"""ONNX Runtime, on a graph whose steps are `Scan` ops."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ..network import Connection, Convolution, Flatten, Linear, Network, Shape, SumPool
from .framework import Candidates, Formulation, Framework, Runner, State, Step, Tensor, formulations

VERSION = onnxruntime.__version__

OPSET = 21
IR_VERSION = 10


@dataclass(frozen=True)
class Value:
    builder: "Onnx"
    name: str
    type: int = TensorProto.FLOAT

    def __add__(self, other: "Value") -> "Value":
        return self.builder.op("Add", self, other)

    def __sub__(self, other: "Value") -> "Value":
        return self.builder.op("Sub", self, other)

    def __mul__(self, other: "Value") -> "Value":
        return self.builder.op("Mul", self, other)

    def declaration(self, shape: Shape | None = None) -> Any:
        return helper.make_tensor_value_info(self.name, self.type, shape)


class Onnx(Framework):
    """Appends to a graph. Each scan's body holds its own constants, so that they can be packed."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.numbers = count()

    def value(self, type: int = TensorProto.FLOAT) -> Value:
        return Value(self, f"v{next(self.numbers)}", type)

    def op(self, kind: str, *inputs: Value, type: int = TensorProto.FLOAT, **options: Any) -> Value:
        result = self.value(type)
        names = [value.name for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [result.name], **options))
        return result

    def constant(self, values: Any) -> Value:
        return self.op("Constant", value=numpy_helper.from_array(np.asarray(values)))

    def zeros(self, samples: int, frame: Shape) -> Tensor:
        return self.constant(np.zeros((samples, *frame), np.float32))

    def reshape(self, x: Tensor, leading: Shape, frame: Shape) -> Tensor:
        return self.op("Reshape", x, self.constant([*leading, *frame]))

    def to_float(self, x: Tensor) -> Tensor:
        return self.op("Cast", x, to=TensorProto.FLOAT)

    def exceeds_one(self, x: Tensor) -> Tensor:
        return self.to_float(self.op("Greater", x, self.constant(np.float32(1))))

    def floor(self, x: Tensor) -> Tensor:
        return self.op("Floor", x)

    def at_least(self, x: Tensor, least: float) -> Tensor:
        return self.op("Clip", x, self.constant(np.float32(least)))

    def connect(self, layer: Connection, x: Tensor) -> Tensor:
        match layer:
            case Linear(weights):
                return self.op("MatMul", x, self.constant(weights))
            case Convolution(weights, stride, padding):
                kernel = self.constant(weights)
                return self.op("Conv", x, kernel, strides=[stride] * 2, pads=[padding] * 4)
            case SumPool(side):
                means = self.op("AveragePool", x, kernel_shape=[side] * 2, strides=[side] * 2)
                return means * self.constant(np.float32(side * side))
            case Flatten():
                return self.op("Flatten", x)

    def scan(self, step: Step, state: State, steps: Tensor) -> Tensor:
        outer, self.nodes = self.nodes, []
        before, frame = [self.value() for _ in state], self.value(steps.type)
        after, output = step(before, frame)
        if output in after:  # A graph cannot give one value twice.
            output = self.op("Identity", output)
        inputs = [value.declaration() for value in (*before, frame)]
        outputs = [value.declaration() for value in (*after, output)]
        body, self.nodes = helper.make_graph(self.nodes, "step", inputs, outputs), outer

        operands, results = [*state, steps], [self.value() for _ in outputs]
        names = ([value.name for value in values] for values in (operands, results))
        self.nodes.append(helper.make_node("Scan", *names, body=body, num_scan_inputs=1))
        return results[-1]

    def sum_steps(self, steps: Tensor) -> Tensor:
        return self.op("ReduceSum", steps, self.constant([0]), keepdims=0)


def start_session(ops: Onnx, input: Any, output: Any) -> Any:
    graph = helper.make_graph(ops.nodes, "network", [input], [output])
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def build(network: Network, formulation: Formulation, steps: int) -> Runner:
    ops = Onnx()
    x = ops.value(TensorProto.UINT8)
    shape = (formulation.group, steps, *network.frame)
    time_first = ops.op("Transpose", x, type=x.type, perm=[1, 0, *range(2, len(shape))])
    sums = formulation.summed_readout(ops, network, time_first)
    session = start_session(ops, x.declaration(shape), sums.declaration())
    return formulation.group_by_group(lambda group: session.run(None, {x.name: group})[0])


def candidates(network: Network, batch: Shape) -> Candidates:
    for formulation in formulations(batch[0]):
        yield str(formulation), build(network, formulation, steps=batch[1])
