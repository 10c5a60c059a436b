"""Records a model, and checks the graph against the framework by running it in ONNX Runtime."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pytest
from snncc.errors import Error
from snncc.record import evaluate, record

DEFAULTS: dict[str, Any] = {"time_axis": 1, "steps": None, "call": "sequence", "outputs": None}

# The compiler imports these.
OPERATORS = {
    *("Add", "Sub", "Mul", "Div", "Neg", "Abs", "Sqrt", "Exp", "Log", "Tanh", "Erf", "Sin", "Cos"),
    *("Pow", "Floor", "Ceil", "Round", "Sign", "Reciprocal", "Min", "Max", "Mod", "Clip", "Relu"),
    *("LeakyRelu", "PRelu", "Elu", "Sigmoid", "HardSigmoid", "HardSwish", "Softplus", "Softsign"),
    *("Gelu", "IsNaN", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal", "Not", "And"),
    *("Or", "Xor", "Where", "Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"),
    *("Transpose", "Expand", "Tile", "Slice", "Gather", "Split", "Concat", "Pad", "MatMul"),
    *("Gemm", "Conv", "MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool", "Softmax"),
    *("LogSoftmax", "BatchNormalization", "LayerNormalization", "ReduceSum", "ReduceMean"),
    *("ReduceMax", "ReduceMin", "CumSum", "Scan"),
}


def reals(*shape: int, seed: int = 0) -> Any:
    return np.random.RandomState(seed).standard_normal(shape).astype(np.float32)


def nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes(attribute.g)


def count(graph: Any, op: str) -> int:
    return sum(node.op_type == op for node in nodes(graph))


def metadata(node: Any) -> dict[str, str]:
    return {entry.key.removeprefix("snncc."): entry.value for entry in node.metadata_props}


def named_initializers(graph: Any) -> set[str]:
    return {tensor.name for tensor in graph.initializer if not tensor.name.startswith("_")}


def check(model: Any, example: Any, **options: Any) -> Any:
    """Gives the recorded graph, once it has agreed with the model on an input it has not seen."""
    options = DEFAULTS | options
    recorded = record(model, example, **options)
    onnx.checker.check_model(recorded, full_check=True)
    for node in nodes(recorded.graph):
        assert node.op_type in OPERATORS
        assert metadata(node).keys() >= {"op", "module", "source"}

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(recorded.SerializeToString(), settings)
    elements = np.asarray(example, np.float32)
    x = np.random.RandomState(0).permutation(elements.ravel()).reshape(elements.shape)
    expected = evaluate(model, x, like=example, **options)
    actual = session.run([f"output{index}" for index in range(len(expected))], {"input": x})
    for ours, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5, strict=True)
    return recorded.graph


def refusals(model: Any, example: Any, **options: Any) -> list[str]:
    with pytest.raises(Error) as caught:
        record(model, example, **DEFAULTS | options)
    return str(caught.value).splitlines()


def line_of(function: Any, offset: int) -> str:
    """Gives the place that lies `offset` lines below the start of a function."""
    code = function.__code__
    return f"{code.co_filename.rpartition('/')[2]}:{code.co_firstlineno + offset}"
