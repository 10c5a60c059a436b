"""--precision int8 and f16: what they round to, what they report, and where they agree."""

import re

import numpy as np
import pytest
from cases import SHD_MODEL, Case
from gpu import infer_on_gpu, trace_on_gpu
from gpu_code import (
    GENERATIONS,
    IN_PIECES,
    gpu_list,
    integer_multiplications,
    multiplications,
    schedule_of,
)
from gpu_networks import write_network
from handwritten import compile_beside, random_spikes, write_linear, write_model
from numpy.testing import assert_allclose
from programs import assert_same_bytes, infer, run_json, snncc


def some_weights():
    """Each neuron has a scale of its own, and all of its weights are normal numbers in f16."""
    rng = np.random.default_rng(0)
    sizes = rng.uniform(0.05, 1, (70, 19)) * np.geomspace(0.01, 100, 19)
    return (sizes * rng.choice([-1, 1], sizes.shape)).astype(np.float32)


def rounded(weights, precision):
    if precision == "f16":
        return weights.astype(np.float16).astype(np.float32)
    scales = np.abs(weights).max(axis=0) / np.float32(127)
    return np.rint(weights.astype(np.float64) / scales).astype(np.float32) * scales


def shd_with(compiled, precision):
    return compiled(SHD_MODEL, "--precision", precision, "--gpu", gpu_list(GENERATIONS))


@pytest.mark.parametrize("precision", ["int8", "f16"])
def test_every_device_has_the_rounded_weights_and_the_error_is_reported(precision, tmp_path):
    weights, program = some_weights(), tmp_path / "net"
    model = write_linear(tmp_path, "spikes", weights)
    options = ["--precision", precision, "--gpu", gpu_list(GENERATIONS)]
    notes = snncc(model, "-o", program, *options).stderr
    assert run_json(program, "info")["precision"] == precision

    expected, one_at_a_time = rounded(weights, precision), np.eye(70)[None]
    assert_same_bytes(infer(program, one_at_a_time)[0], expected)
    for sm in GENERATIONS:
        assert_same_bytes(infer_on_gpu(program, one_at_a_time, sm=sm)[0], expected)

    reported = re.search(r"note: w: .* rounding error (\S+) of .* at most (\S+) in one", notes)
    errors = expected.astype(np.float64) - weights
    actual = [np.linalg.norm(errors) / np.linalg.norm(weights), np.abs(errors).max()]
    assert list(reported.groups()) == [f"{error:.1e}" for error in actual]


@pytest.mark.parametrize(
    ("precision", "layers"),
    [("exact", []), ("int8", ["w1", "w2", "w3"]), ("f16", ["w1", "w2", "w3"])],
)
def test_each_layer_reports_what_was_given_up(precision, layers, tmp_path):
    options = ["--emit", "llvm", "--gpu", "none", "--precision", precision]
    notes = snncc(SHD_MODEL, "-o", tmp_path / "shd.ll", *options).stderr
    assert re.findall(r"note: (\w+): .*rounding error", notes) == layers


@pytest.mark.parametrize("sm", GENERATIONS)
def test_int8_shd_gives_the_same_bytes(sm, compiled, shd):
    program, inputs = shd_with(compiled, "int8"), np.load(Case("spyx_shd").input)[:4]
    expected = infer(program, inputs)
    assert not np.array_equal(expected, infer(shd, inputs))
    output, trace = trace_on_gpu(program, inputs, *IN_PIECES, sm=sm)
    assert_same_bytes(output, expected)
    assert multiplications(trace) == integer_multiplications(sm)


@pytest.mark.parametrize("schedule", ["fused", "general"])
def test_int8_in_a_loop_gives_the_same_bytes(schedule, tmp_path):
    model = write_network(tmp_path, 70, 37, 7, kind="counts", recurrent=True)
    options = ["--precision", "int8", "--schedule", schedule]
    program = compile_beside(model, *options, gpus=gpu_list(GENERATIONS))
    inputs = 3 * random_spikes((11, 19, 70))
    expected = infer(program, inputs)
    assert expected.any()
    for sm in GENERATIONS:
        assert_same_bytes(infer_on_gpu(program, inputs, "--chunk", 13, sm=sm), expected)


@pytest.mark.parametrize("sm", [53, 61])
def test_f16_without_tensor_cores_gives_the_same_bytes(sm, compiled):
    program, inputs = shd_with(compiled, "f16"), np.load(Case("spyx_shd").input)[:2]
    output, trace = trace_on_gpu(program, inputs, sm=sm)
    assert_same_bytes(output, infer(program, inputs))
    assert not trace.executed("mma")


@pytest.mark.parametrize("schedule", ["fused", "general"])
@pytest.mark.parametrize(("sm", "shape"), [(75, "m16n8k8"), (86, "m16n8k16")])
def test_f16_sums_of_large_counts_are_close(sm, shape, schedule, tmp_path):
    body = """
        %sum = snn.add %x : <70 x counts>, %before : <70 x counts>
        %y = snn.linear %sum, %w : <70 x counts> -> <19 x f32>"""
    weights = some_weights()
    model = write_model(tmp_path, "70 x counts", "19 x f32", body, carries_input=True, w=weights)
    program = compile_beside(model, "--precision", "f16", "--schedule", schedule, gpus=f"sm_{sm}")
    inputs = np.random.default_rng(0).integers(0, 256, (4, 20, 70))
    output, trace = trace_on_gpu(program, inputs, *IN_PIECES, sm=sm)
    assert multiplications(trace) == {shape}
    # Only the sums' rounding to f32 may differ. One weight's rounding to f16 is far above this.
    largest_sums = 510 * np.abs(weights).sum(axis=0)
    assert_allclose(output / largest_sums, infer(program, inputs) / largest_sums, rtol=0, atol=1e-7)


def test_f16_shd_keeps_the_classes_of_spyx(compiled):
    program, case = shd_with(compiled, "f16"), Case("spyx_shd")
    assert schedule_of(program, 86) == "fused"
    sums, trace = trace_on_gpu(program, case.input, "--readout", "sum", sm=86)
    assert multiplications(trace) == {"m16n8k16"}
    kept = sums.argmax(axis=1) == np.load(case.expected).sum(axis=1).argmax(axis=1)
    print(f"{kept.sum()} of {kept.size} samples keep their class")
    assert kept.size == 64
    assert kept.sum() >= 62
