""".mlir text, and the parameters that it takes from .npz and .safetensors files."""

import json
import struct

import numpy as np
import pytest
from importing import eighths

W = eighths(3, 2)
B = np.array([0.5, -2.0])
X = np.eye(3, dtype=np.uint8)[None]
TEXT = """\
// Brackets in comments and strings do not count: ((((
snn.model @net(%in: !snn.seq<3 x spikes>) -> !snn.seq<2 x f32> weights "net.npz" {
  %w = snn.param "weight" : tensor<3x2xf32>
  %b = snn.param "bias" : tensor<2xf32>
  %out = snn.scan (%x = %in : <3 x spikes>) -> <2 x f32> {
    %y = snn.linear "fc" %x, %w bias(%b) : <3 x spikes> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
"""


@pytest.fixture
def model(tmp_path):
    np.savez(tmp_path / "net.npz", weight=W, bias=B)
    (tmp_path / "net.mlir").write_text(TEXT)
    return tmp_path / "net.mlir"


def with_bias(value):
    return TEXT.replace(": tensor<2xf32>", f": tensor<2xf32> = dense<{value}>")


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


@pytest.mark.parametrize(
    "contents",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        f"module {{\n{TEXT}}}".encode(),
        ("!in = !snn.seq<3 x spikes>\n" + TEXT.replace("!snn.seq<3 x spikes>", "!in")).encode(),
        TEXT.replace("((((", "(" * 100).replace('"fc"', f'"1.0e99\\"{"[" * 100}"').encode(),
    ],
    ids=["plain", "bom-crlf", "utf-16", "module", "alias", "brackets"],
)
def test_text_as_people_save_it(workbench, model, contents):
    model.write_bytes(contents)
    np.testing.assert_array_equal(workbench.output(model, X), [W + B])


ALIASES = "#a0 = 1\n" + "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(1000))
BAD_TEXTS = {
    "comment": ("// nothing\n", "no snn.model"),
    "bytecode": ("ML\xefR\x0dMLIR\0", "bytecode"),
    "binary": ("\x89HDF\r\n\0\0", "binary"),
    "two": (TEXT + TEXT.replace("@net", "@other"), "second"),
    "stray": (TEXT + "%c = arith.constant 1.0 : f32", "outside an snn.model"),
    "brackets": ("#a = " + "[" * 100_000, "nested"),
    "types": ("!t = " + "tuple<() -> " * 100_000, "nested"),
    "aliases": (ALIASES, "nested"),
    "affine": ("#a = affine_map<(d) -> (" + "-" * 100_000 + "d)>", "affine_map"),
    "nan": (with_bias("[1.0, 0x7fc00000]"), "'bias' is NaN at [1]"),
    "beyond-f32": (with_bias("[1.0, -1.0e+39]"), "too large for an f32"),
    "huge": (
        TEXT.replace("  %w =", '  snn.param "v" : tensor<4294967296x4294967296xf32>\n  %w ='),
        "more than",
    ),
    "no-file": (TEXT.replace('weights "net.npz"', ""), "--weights"),
}


@pytest.mark.parametrize("name", BAD_TEXTS)
def test_bad_text(workbench, model, name):
    text, cause = BAD_TEXTS[name]
    model.write_bytes(text.encode("latin-1"))
    workbench.refuses(model, naming=[model, cause])


@pytest.mark.parametrize(
    "option", ["--from=norse", "--set=dt=1", "--semantics=case.json", "--input=real"]
)
def test_nir_options_are_refused(workbench, model, option):
    workbench.refuses(model, option, naming=[model, option.split("=")[0], ".nir"])


def test_weights_that_nothing_needs(workbench, model):
    model.write_text(with_bias("0.5").replace("3x2xf32>", "3x2xf32> = dense<1.0>"))
    np.testing.assert_array_equal(workbench.output(model, X), np.full((1, 3, 2), 1.5))
    workbench.refuses(model, "--weights", model.with_suffix(".npz"), naming=["no effect"])


def test_extensions(workbench, model, tmp_path):
    weights = model.with_suffix(".npz").rename(tmp_path / "Other é.NPZ")
    model = model.rename(tmp_path / "NET.Mlir")
    np.testing.assert_array_equal(workbench.output(model, X, "--weights", weights), [W + B])
    workbench.refuses(model, "--weights", "net.pt", naming=["net.pt", ".safetensors"])
    workbench.refuses(model.rename(tmp_path / "net.txt"), naming=["net.txt", ".mlir or .nir"])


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
        ({"shape": [2**40, 2**40]}, 32, "declares [3, 2]"),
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
