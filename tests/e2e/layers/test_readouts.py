"""Readouts fold the steps in float64, in order, and round once."""

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD
from gpu import infer_on_gpu
from handwritten import MODELS, random_spikes
from numpy.testing import assert_array_equal
from programs import assert_same_bytes, infer, reference

READOUTS = ["steps", "sum", "mean", "max", "last"]
PASS_THROUGH = MODELS / "pass_through.mlir"


def read_out(steps, readout):
    with np.errstate(all="ignore"):
        total = steps.astype(np.float64).cumsum(axis=1)[:, -1] + 0
        summary = {
            "steps": steps,
            "sum": total,
            "mean": total / steps.shape[1],
            "max": steps.max(axis=1),
            "last": steps[:, -1],
        }[readout].astype(np.float32)
    return np.where(np.isnan(summary), np.float32(np.nan), summary)


@pytest.mark.parametrize("readout", READOUTS)
def test_readouts_of_shd(shd, readout):
    inputs = np.load(SPYX_SHD / "input.npy")[:5]
    expected = read_out(reference(SHD_MODEL, inputs, "--exact"), readout)
    assert_same_bytes(reference(SHD_MODEL, inputs, "--exact", "--readout", readout), expected)
    assert_same_bytes(infer(shd, inputs, "--readout", readout), expected)
    assert_same_bytes(infer(shd, inputs, "--readout", readout, "--chunk", 37), expected)


@pytest.mark.parametrize("readout", READOUTS)
def test_readouts_of_awkward_values(compiled, readout):
    columns = [
        [2**24, 1, 1],  # Lost in an f32 sum.
        [1e30, -1e30, 1],  # Lost in another order.
        [3e38, 3e38, 3e38],  # The sum overflows an f32, and the mean does not.
        [-3, -1, -2],
        [-0.0, -0.0, -0.0],
        [1, np.nan, 2],
        [np.inf, -np.inf, 0],
    ]
    inputs = np.array(columns, np.float32).T[None]
    expected = read_out(inputs, readout)
    assert_same_bytes(reference(PASS_THROUGH, inputs, "--exact", "--readout", readout), expected)
    for chunk in (1, 3):
        output = infer(compiled(PASS_THROUGH), inputs, "--readout", readout, "--chunk", chunk)
        assert_same_bytes(output, expected)
        for schedule in ("fused", "general"):
            program = compiled(PASS_THROUGH, "--gpu", "sm_86", "--schedule", schedule)
            output = infer_on_gpu(program, inputs, "--readout", readout, "--chunk", chunk)
            assert_same_bytes(output, expected)


def test_time_first_readouts_have_the_batch_first(shd):
    inputs = random_spikes((3, 20, 128))
    expected = reference(SHD_MODEL, inputs, "--exact", "--readout", "mean")
    options = ["--layout", "tbf", "--readout", "mean"]
    assert_same_bytes(reference(SHD_MODEL, inputs.swapaxes(0, 1), "--exact", *options), expected)
    assert_same_bytes(infer(shd, inputs.swapaxes(0, 1), *options), expected)


def test_an_input_without_a_batch_axis_is_one_sample(shd):
    inputs = random_spikes((1, 20, 128))
    expected = reference(SHD_MODEL, inputs, "--exact")
    assert_array_equal(reference(SHD_MODEL, inputs[0], "--exact"), expected, strict=True)
    assert_same_bytes(infer(shd, inputs[0]), expected)
