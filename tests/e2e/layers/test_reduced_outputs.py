"""Outputs that a model summarises over time itself, and `snn.detach`."""

import numpy as np
import pytest
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, run_json, snncc

BODY = """{
  %out = snn.scan (%x = %in : <3 x spikes>) -> <SIZE x f32> {
    %total = snn.cell "total" (%s = %x : <3 x spikes>) state(sum: %sum = 0.0) -> <3 x f32> {
      %soft = math.tanh %s : f32
      %same = snn.detach %s gradient(%soft) : f32
      %next = arith.addf %sum, %same : f32
      snn.next %next : f32 state(%next)
    }
    RESULT
  }
  snn.return %out : <SIZE x f32>
}"""
ONE = "snn.model @m(%in: !snn.seq<3 x spikes>) -> !snn.seq<3 x f32> reduced " + BODY.replace(
    "SIZE", "3"
).replace("RESULT", "snn.yield %total : <3 x f32>")
TWO = """snn.model @m(%in: !snn.seq<3 x spikes>) -> !snn.seq<6 x f32>
    outputs {each = !snn.frame<3 x spikes>, total = !snn.frame<3 x f32>} reduced ["total"]
""" + BODY.replace("SIZE", "6").replace(
    "RESULT",
    """%both = snn.concat %x : <3 x spikes>, %total : <3 x f32> -> <6 x f32>
    snn.yield %both : <6 x f32>""",
)

# The first channel fires early and the last one more, so a sum of running totals has another class.
INPUT = np.zeros((2, 9, 3), np.float32)
INPUT[:, :3, 0] = INPUT[0, 5:, 2] = 1


@pytest.fixture
def build(tmp_path):
    def write(text):
        (tmp_path / "m.mlir").write_text(text)
        np.save(tmp_path / "x.npy", INPUT)
        snncc(tmp_path / "m.mlir", "--gpu", "none", "-o", tmp_path / "m")
        return tmp_path / "m.mlir", tmp_path / "m", tmp_path / "x.npy"

    return write


def test_a_reduced_output_has_no_time_axis_and_gives_the_class(build, tmp_path):
    model, program, inputs = build(ONE)
    assert_same_bytes(infer(program, INPUT, "--chunk", 2), INPUT.sum(1))
    assert_same_bytes(reference(model, INPUT, "--exact"), INPUT.sum(1))
    assert run_json(program, "run", inputs)["classes"] == [2, 0]
    assert run_json(program, "info")["output"]["reduced"]
    np.save(tmp_path / "y.npy", INPUT.sum(1))
    assert run_json(program, "compare", inputs, tmp_path / "y.npy")["passed"]
    refusal(program, "run", inputs, "--readout", "sum", naming=["over time itself"])


@pytest.mark.parametrize("layout", ["btf", "tbf"])
def test_a_reduced_output_beside_one_with_steps(build, layout, tmp_path):
    model, program, inputs = build(TWO)
    each = INPUT if layout == "btf" else np.ascontiguousarray(INPUT.swapaxes(0, 1))
    np.save(inputs, each)
    for command in ([program, "run"], [SNNCC, "reference", model]):
        run(*command, inputs, "--layout", layout, "-o", tmp_path / "y.npz")
        with np.load(tmp_path / "y.npz") as outputs:
            assert_same_bytes(outputs["each"], each)
            assert_same_bytes(outputs["total"], INPUT.sum(1))

    compare = [program, "compare", inputs, tmp_path / "y.npz", "--layout", layout]
    assert "the outputs agree" in run(*compare).stdout
    for wrong in ({"each": 1 - each}, {"total": INPUT.sum(1) + 1}):
        np.savez(tmp_path / "y.npz", **{"each": each, "total": INPUT.sum(1), **wrong})
        assert next(iter(wrong)) in run(*compare, status=1).stdout


def test_a_vote_is_on_the_reduced_output(build):
    _, program, inputs = build(ONE)
    assert infer(program, inputs, "--vote", 3).tolist() == [[np.float32(7 / 3)], [1]]
    refusal(program, "run", inputs, "--readout", "first-spike", naming=["summarises"])
