"""The parameters that a .mlir model takes from .npz and .safetensors files."""

import json
import struct

import numpy as np
import pytest
from one_layer import TEXT, B, W, X, write


@pytest.fixture
def model(tmp_path):
    return write(tmp_path)


def write_safetensors(path, header, data):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def safetensors_header(dtype="F32", size=4):
    return {
        "__metadata__": {"format": "pt"},
        "weight": {"dtype": dtype, "shape": [3, 2], "data_offsets": [2 * size, 8 * size]},
        "bias": {"dtype": dtype, "shape": [2], "data_offsets": [0, 2 * size]},
    }


@pytest.mark.parametrize("bias", [0.25, [0.25]])
def test_one_value_broadcasts(workbench, model, bias):
    np.savez(model.with_suffix(".npz"), weight=np.asfortranarray(W), bias=bias)
    np.testing.assert_array_equal(workbench.output(model, X), [W + 0.25])


def test_infinite_parameter(workbench, model):
    np.savez(model.with_suffix(".npz"), weight=W, bias=[np.inf, -np.inf])
    clip = "%b = snn.clip %raw to [0.0, 1.0] : tensor<2xf32>\n  %out ="
    model.write_text(TEXT.replace("%b =", "%raw =").replace("%out =", clip))
    np.testing.assert_array_equal(workbench.output(model, X), [W + np.array([1, 0])])


@pytest.mark.parametrize(
    ("arrays", "causes"),
    [
        ({"weights": W, "bias": B}, ["'weight' is missing", "closest is 'weights'"]),
        ({"weight": W.T, "bias": B}, ["'weight'", "[2, 3]", "[3, 2]", "transposed"]),
        ({"weight": 1.0, "bias": [1, 2, 3]}, ["'weight'", "shape []", "'bias'", "shape [3]"]),
        ({"weight": [[0, 0], [0, 0], [np.nan, 0]], "bias": B}, ["'weight'", "NaN at [2, 0]"]),
        ({"weight": W, "bias": [0, 1e39]}, ["'bias'", "1e+39 at [1]", "f32"]),
    ],
    ids=["missing", "transposed", "both", "nan", "beyond-f32"],
)
def test_bad_parameter(workbench, model, arrays, causes):
    np.savez(model.with_suffix(".npz"), **arrays)
    workbench.refuses(model, naming=[model.with_suffix(".npz"), *causes])


@pytest.mark.parametrize("dtype", ["F64", "F32", "F16", "BF16", "I64", "I32", "I16", "I8", "U8"])
def test_safetensors(workbench, model, dtype, tmp_path):
    values = np.arange(8) - (0 if dtype == "U8" else 3)
    if dtype == "BF16":
        stored = values.astype("<f4").view("<u2")[1::2]
    else:
        stored = values.astype(f"<{dtype[0].lower()}{int(dtype[1:]) // 8}")
    header = safetensors_header(dtype, stored.itemsize)
    weights = write_safetensors(tmp_path / "w.SafeTensors", header, stored.tobytes())
    output = workbench.output(model, X, "--weights", weights)
    np.testing.assert_array_equal(output, [values[2:].reshape(3, 2) + values[:2]])


@pytest.mark.parametrize(
    ("change", "size", "cause"),
    [
        ({}, 31, "cut short"),
        ({}, 33, "too long"),
        ({"data_offsets": [4, 28]}, 28, "overlaps"),
        ({"data_offsets": [12, 36]}, 36, "gap"),
        ({"data_offsets": [32, 8]}, 32, "[begin, end]"),
        ({"shape": [2**40, 2**40]}, 32, "too large"),
        ({"dtype": "F64"}, 32, "48 bytes"),
        ({"dtype": "F8_E4M3"}, 32, "F8_E4M3"),
        ({"dtype": None}, 32, "'dtype'"),
    ],
)
def test_bad_safetensors_entry(workbench, model, change, size, cause, tmp_path):
    header = safetensors_header()
    header["weight"] |= change
    weights = write_safetensors(tmp_path / "w.safetensors", header, bytes(size))
    workbench.refuses(model, "--weights", weights, naming=[weights, cause])


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("[]", "not a .safetensors file"),
        ('{"weight": ', "not valid JSON"),
        ('{"weight": 1, "weight": 2}', "'weight' twice"),
    ],
    ids=["array", "cut", "twice"],
)
def test_bad_safetensors_header(workbench, model, header, cause, tmp_path):
    weights = write_safetensors(tmp_path / "w.safetensors", header, b"")
    workbench.refuses(model, "--weights", weights, naming=[weights, cause])


def test_arrays_that_the_model_never_reads(workbench, model):
    extra = {f"layers.{n}.running_mean": np.zeros(2, np.float16) for n in range(40)}
    others = {"steps": 7, "mask": [True], "notes": "text", "settings": np.array({"rate": 0.1})}
    np.savez(model.with_suffix(".npz"), weight=W, bias=B, **extra, **{"gain[0]": 0.5}, **others)
    names = [f"'{name}'" for name in (*extra, "gain[0]")]
    message = workbench.refuses(model, naming=[*names, "--ignore-parameters"])
    assert not [name for name in others if name in message]

    message = workbench.refuses(model, "--ignore-parameters", "layers.*", naming=["'gain[0]'"])
    assert "layers" not in message
    output = workbench.output(model, X, "--ignore-parameters", "*mean,gain[0],bias,absent")
    np.testing.assert_array_equal(output, [W + B])


@pytest.mark.parametrize("dtype", ["F32", "BF16", "F8_E4M3", "I64"])
def test_an_unread_array_in_safetensors(workbench, model, dtype, tmp_path):
    header = safetensors_header() | {"b2": {"dtype": dtype, "shape": [0], "data_offsets": [32, 32]}}
    options = ["--weights", write_safetensors(tmp_path / "w.safetensors", header, bytes(32))]
    if dtype != "I64":
        workbench.refuses(model, *options, naming=["w.safetensors", "'b2'"])
        options += ["--ignore-parameters", "b?"]
    assert not workbench.output(model, X, *options).any()


def test_a_value_in_place_hides_that_of_the_file(workbench, model):
    model.write_text(TEXT.replace("tensor<2xf32>", "tensor<2xf32> = dense<1.0>"))
    workbench.refuses(model, naming=["never reads 'bias'"])
