"""Which class a readout gives, and when it gives none."""

import json

import numpy as np
import pytest
from handwritten import MODELS, compile_beside, write_linear
from programs import refusal, run, run_json
from two_layers import saved

CLASSES = [5, 2, None, None, None, 6]


@pytest.fixture
def program(compiled):
    return compiled(MODELS / "pass_through.mlir")


@pytest.fixture
def inputs(tmp_path):
    steps = np.zeros((6, 2, 7), np.float32)
    steps[0, :, 5], steps[0, 0, 1] = 2, 3
    steps[1, 0, [2, 4]] = 1
    steps[3] = -1.5
    steps[4, 0, [1, 3]] = 9, np.nan
    steps[5, 1, 6] = np.inf
    return saved(tmp_path / "x", steps)


def test_the_class_is_the_first_largest_sum_if_there_is_one(program, inputs):
    assert run(program, "run", inputs).stdout == "5\n2\n-1\n-1\n-1\n6\n"
    report = run_json(program, "run", inputs, "--batch", 4)
    assert (report["classes"], report["undecided"]) == (CLASSES, 3)


def test_a_sample_without_a_class_counts_as_wrong(program, inputs, tmp_path):
    labels = ["--labels", saved(tmp_path / "labels", [5, 2, 0, 0, 3, 6])]
    assert run(program, "run", inputs, *labels).stdout == "accuracy: 50% (3 of 6)\n"
    verdict = run_json(program, "compare", inputs, inputs, *labels)
    assert (verdict["accuracy"], verdict["expected_accuracy"]) == (0.5, 0.5)
    assert verdict["classes_matching"] == 6


def test_a_stream_has_no_class_in_silence(program):
    lines = run(program, "stream", input="0,0,0,0,0,0,0\n0,0,0.5,0,0,0,0\n").stdout.splitlines()
    assert [json.loads(line)["class"] for line in lines] == [None, 2]


def test_a_model_of_one_value_gives_its_readout(tmp_path):
    program = compile_beside(write_linear(tmp_path, "f32", [[1.0], [0.5]]))
    inputs = saved(tmp_path / "x", np.float32([[[1, 1], [0.25, 0]], [[0, 0], [0, -3]]]))
    assert run(program, "run", inputs).stdout == "1.75\n-1.5\n"
    assert run(program, "run", inputs, "--readout", "max").stdout == "1.5\n0\n"
    report = run_json(program, "run", inputs)
    assert (report["readouts"], report["classes"]) == ([1.75, -1.5], None)
    labels = saved(tmp_path / "labels", [0, 0])
    refusal(program, "run", inputs, "--labels", labels, naming=["one output value", "--labels"])
    expected = saved(tmp_path / "y", [[1.75], [-1.5]])
    assert run_json(program, "compare", inputs, expected)["classes_matching"] is None
