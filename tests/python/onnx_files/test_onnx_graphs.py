"""ONNX graphs that no exporter of PyTorch's writes, and files that are damaged or too large."""

import subprocess

import numpy as np
import onnx
import onnxruntime
import programs
import pytest
from graphs import assert_close, axes_of, from_text, refusal, spikes

SCAN = """
net (float[batch, time, 4] x) => (float[batch, time, 3] fired, float[batch, 3] last) {
  currents = MatMul(x, w)
  zero = Constant<value_float = 0.0>()
  first = Gather<axis = 1>(currents, at)
  shape = Shape(first)
  rest = Expand(zero, shape)
  last, fired = Scan<num_scan_inputs = 1, scan_input_axes = [1], scan_output_axes = [1],
      scan_input_directions = [DIRECTION],
      body = step (v, i) => (v2, s) {
    kept = Mul(v, beta)
    u = Add(kept, i)
    above = Greater(u, beta)
    s = Cast<to = 1>(above)
    v2 = Sub(u, s)
  }>(rest, currents)
}
"""


def scan(folder, direction=0):
    weights = np.random.default_rng(0).normal(0.3, 0.5, (4, 3)).astype(np.float32)
    text = SCAN.replace("DIRECTION", str(direction))
    return from_text(folder, text, w=weights, beta=np.float32(0.8), at=np.int64(0))


def test_a_scan_with_open_sizes(tmp_path):
    path, x = scan(tmp_path), spikes(2, 90, 4)
    np.save(tmp_path / "x.npy", x)
    programs.snncc(path, "--gpu", "none", "-o", tmp_path / "net")
    programs.run(tmp_path / "net", "run", tmp_path / "x.npy", "-o", tmp_path / "y.npz")
    fired, last = onnxruntime.InferenceSession(path).run(None, {"x": x})
    with np.load(tmp_path / "y.npz") as outputs:
        assert_close(outputs["fired"], fired)
        assert_close(outputs["last"], last)
    assert axes_of(path) == [["batch", "time", 3], ["batch", 3]]


def test_a_scan_backwards_is_refused(tmp_path):
    refusal(scan(tmp_path, direction=1), naming=["Scan", "looks into the future"])


def test_a_still_input(tmp_path):
    text = "net (float[2, 3] x) => (float[2, 3] y) { a = Add(x, x)\n y = Add(a, x) }"
    path, x = from_text(tmp_path, text), spikes(4, 3)
    options = ("--time-axis", "none", "--steps", "2", "--repeat", "2")
    assert_close(programs.reference(path, x, *options), 3 * x)
    refusal(path, "--time-axis", "none", naming=["--steps"])


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ("2, 2, 4", [], "too few steps"),
        ("2, 1000000, 4", [], "too many steps"),
        ("2, 4, 100000, 100000", [], "more than 67108864 values"),
        ("2, 4, 4000000000, 4000000000", [], "cannot have the shape"),
        ("2, 4, width", [], "no fixed size"),
        ("4", [], "--time-axis"),
        ("2, 4, 4", ["--time-axis", "3"], "--time-axis"),
        ("2, 4, 4", ["--time-axis", "last"], "a number or none"),
        ("2, 4, 4", ["--steps", "5"], "the input has 4"),
        ("2, 4, 4", ["--from", "snntorch"], "applies only to .nir models"),
    ],
)
def test_an_input_that_does_not_fit(shape, options, cause, tmp_path):
    path = from_text(tmp_path, f"net (float[{shape}] x) => (float[{shape}] y) {{ y = Relu(x) }}")
    refusal(path, *options, naming=[cause])


PRODUCT = "net (float[2, 4, 3] x) => (float[2, 4, 3] y) { y = MatMul(x, w) }"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda w: w.dims.append(1 << 30), "more than 134217728 values"),
        (lambda w: w.dims.append(2), "does not fill its shape"),
        (lambda w: w.dims.append(-1), "cannot have the shape"),
        (lambda w: setattr(w, "data_type", onnx.TensorProto.STRING), "type 8"),
        (lambda w: setattr(w, "name", "other"), "nothing gives the value 'w'"),
        (lambda w: setattr(w, "raw_data", b"\xff" * 36), "NaN"),
        (
            lambda w: (
                setattr(w, "data_location", onnx.TensorProto.EXTERNAL),
                w.external_data.add(key="location", value="../weights"),
            ),
            "not in the model's folder",
        ),
    ],
)
def test_a_damaged_array(damage, cause, tmp_path):
    path = from_text(tmp_path, PRODUCT, w=np.eye(3, dtype=np.float32))
    model = onnx.load(path)
    damage(model.graph.initializer[0])
    path.write_bytes(model.SerializeToString())
    refusal(path, naming=["net.onnx: error:", cause])


def test_a_constant_that_would_fill_the_memory(tmp_path):
    text = PRODUCT.replace("y = ", "w = ConstantOfShape(shape)\n y = ")
    refusal(from_text(tmp_path, text, shape=np.array([10**5, 10**5])), naming=["more than"])


def test_a_file_that_is_not_onnx(tmp_path):
    path = scan(tmp_path)
    for contents in (b"PK\x03\x04 a checkpoint", path.read_bytes()[:200]):
        path.write_bytes(contents)
        refusal(path, naming=["not an ONNX file, or it is damaged"])
    with path.open("wb") as file:
        file.truncate(3 << 30)
    refusal(path, naming=["over 2 GiB"])


def test_no_flipped_byte_crashes_the_compiler(tmp_path):
    path = scan(tmp_path)
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for position in random.permutation(len(whole))[:200]:
        damaged = bytearray(whole)
        damaged[position] ^= 1 << random.integers(8)
        path.write_bytes(damaged)
        command = [programs.SNNCC, path, "--emit", "mlir", "-o", tmp_path / "net.mlir"]
        result = subprocess.run(command, capture_output=True, timeout=60, check=False)
        assert result.returncode in (0, 2), (position, result.stderr)
        assert (b"error: " in result.stderr) == (result.returncode == 2)
