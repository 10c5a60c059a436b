"""Writes ONNX files, and runs what snncc makes of them."""

import json
import warnings

import numpy as np
import onnx
import onnx.parser
import programs
import torch


def from_text(folder, text, **arrays):
    """`text` is a graph in ONNX's own syntax, and `arrays` are its initializers."""
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["" : 20]>\n' + text)
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(array), name) for name, array in arrays.items()
    )
    onnx.save(model, folder / "net.onnx")
    return folder / "net.onnx"


def exported(folder, model, *example, dynamo=False, **options):
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(), example, folder / "net.onnx", dynamo=dynamo, verbose=False, **options
        )
    return folder / "net.onnx"


def spikes(*shape, seed=0):
    return (np.random.default_rng(seed).random(shape) < 0.3).astype(np.float32)


def as_text(path, *options):
    programs.snncc(path, *options, "--emit", "mlir", "-o", path.with_suffix(".mlir"))
    return path.with_suffix(".mlir").read_text()


def axes_of(path, *options):
    as_text(path, *options, "--write-axes", path.with_suffix(".json"))
    return [
        output["shape"] for output in json.loads(path.with_suffix(".json").read_text())["outputs"]
    ]


def assert_close(actual, expected):
    assert np.any(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-5, strict=True)


def refusal(path, *options, naming):
    return programs.refusal(programs.SNNCC, path, *options, "--explain", naming=naming)
