"""A model with named inputs and outputs reads and writes .npz files."""

import zipfile

import numpy as np
import pytest
from handwritten import MODELS, random_spikes
from numpy.testing import assert_array_equal
from programs import SNNCC, refusal, run, run_json

MODEL = MODELS / "two_ports.mlir"
INPUTS = {"touch": random_spikes((5, 16, 2, 2), 0.5, 1), "audio": random_spikes((5, 16, 3), 0.5)}
OUTPUTS = {
    "echo": INPUTS["touch"].astype(np.float32),
    "level": INPUTS["audio"] @ np.array([[1, 8], [2, 16], [4, 32]], np.float32),
}


def each(arrays, function):
    return {name: function(array) for name, array in arrays.items()}


def saved(path, arrays):
    np.savez(path, **arrays)
    return path


@pytest.fixture
def program(compiled):
    return compiled(MODEL, "--gpu", "none")


@pytest.fixture
def inputs(tmp_path):
    return saved(tmp_path / "x.npz", INPUTS)


@pytest.fixture(params=["run", "run in windows", "reference"])
def command(request, program):
    return {
        "run": [program, "run"],
        "run in windows": [program, "run", "--batch", 2, "--chunk", 3],
        "reference": [SNNCC, "reference", MODEL],
    }[request.param]


def assert_gives(command, folder, inputs, expected, *options):
    run(*command, saved(folder / "x.npz", inputs), "-o", folder / "y.npz", *options)
    assert zipfile.ZipFile(folder / "y.npz").testzip() is None
    with np.load(folder / "y.npz") as outputs:
        assert outputs.files == list(expected)
        for name, array in expected.items():
            assert_array_equal(outputs[name], array, strict=True)


def test_every_step(command, tmp_path):
    assert_gives(command, tmp_path, INPUTS, OUTPUTS)


def test_a_readout(command, tmp_path):
    sums = each(OUTPUTS, lambda array: array.sum(axis=1))
    assert_gives(command, tmp_path, INPUTS, sums, "--readout", "sum")


def test_time_first(command, tmp_path):
    x, y = (each(arrays, lambda array: array.swapaxes(0, 1)) for arrays in (INPUTS, OUTPUTS))
    assert_gives(command, tmp_path, x, y, "--layout", "tbf")


def test_packed_inputs(command, tmp_path):
    packed = each(INPUTS, lambda array: np.packbits(array, axis=1))
    assert_gives(command, tmp_path, packed, OUTPUTS, "--packed", "time")


@pytest.mark.parametrize(
    ("arrays", "naming"),
    [
        ({"audio": INPUTS["audio"]}, ["no array 'touch'"]),
        (INPUTS | {"smell": INPUTS["audio"]}, ["no input named 'smell'", "'audio', 'touch'"]),
        (INPUTS | {"touch": INPUTS["touch"][:4]}, ["'touch' has 4 samples", "'audio' has 5"]),
        (INPUTS | {"touch": INPUTS["touch"][:, :9]}, ["9 steps", "16 steps"]),
        (INPUTS | {"touch": INPUTS["audio"]}, ["'touch'", "[batch, time, 2, 2]"]),
        (INPUTS | {"touch": np.full((5, 16, 2, 2), 2)}, ["'touch'", "step 0, channel 0 holds 2"]),
    ],
)
def test_bad_inputs(command, tmp_path, arrays, naming):
    refusal(*command, saved(tmp_path / "x.npz", arrays), "-o", tmp_path / "y.npz", naming=naming)
    assert not (tmp_path / "y.npz").exists()


def test_npy_files_are_refused(command, inputs, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros((5, 16, 7)))
    refusal(*command, tmp_path / "x.npy", "-o", tmp_path / "y.npz", naming=["'audio', 'touch'"])
    refusal(*command, inputs, "-o", tmp_path / "y.npy", naming=["ending in .npz"])


def test_several_outputs_have_no_classes(program, inputs, tmp_path):
    output = ["-o", tmp_path / "y.npz"]
    np.save(tmp_path / "labels.npy", np.zeros(5))
    refusal(program, "run", inputs, naming=["several outputs", "-o"])
    refusal(
        program, "run", inputs, *output, "--labels", tmp_path / "labels.npy", naming=["classes"]
    )
    assert run_json(program, "run", inputs, *output)["classes"] is None


def test_compare_reads_what_run_writes(program, inputs, tmp_path):
    for readout in ["steps", "mean"]:
        run(program, "run", inputs, "-o", tmp_path / "y.npz", "--readout", readout)
        verdict = run_json(program, "compare", inputs, tmp_path / "y.npz", "--readout", readout)
        assert (verdict["samples_matching"], verdict["classes_matching"]) == (5, None)


def test_compare_judges_each_output_by_its_kind(program, inputs, tmp_path):
    expected = each(OUTPUTS, np.copy)
    expected["level"][1, 2, 1] += 1e-5
    run(program, "compare", inputs, saved(tmp_path / "y.npz", expected))

    expected["echo"][3, 7, 1, 0] += 1e-5
    expected["level"][4, 6, 1] += 1
    command = [program, "compare", inputs, saved(tmp_path / "y.npz", expected)]
    verdict = run_json(*command, status=1)
    assert verdict["samples_matching"] == 3
    first = verdict["first_difference"]
    assert [first[key] for key in ["layer", "sample", "step", "index"]] == ["level", 4, 6, 1]
    assert "'level', sample 4, step 6" in run(*command, status=1).stdout


@pytest.mark.parametrize(
    ("arrays", "naming"),
    [
        ({"echo": OUTPUTS["echo"]}, ["no array 'level'"]),
        (OUTPUTS | {"other": OUTPUTS["echo"]}, ["no output named 'other'"]),
        (OUTPUTS | {"level": OUTPUTS["level"].sum(axis=1)}, ["'level'", "a readout", "'echo'"]),
        (OUTPUTS | {"level": OUTPUTS["echo"]}, ["'level'", "[5, 16, 2]"]),
    ],
)
def test_bad_expected_outputs(program, inputs, tmp_path, arrays, naming):
    refusal(program, "compare", inputs, saved(tmp_path / "y.npz", arrays), naming=naming)


def test_info(program):
    info = run_json(program, "info")
    assert list(info["input"]["parts"]) == ["audio", "touch"]
    assert info["output"]["parts"] == {
        "echo": {"kind": "spikes", "shape": [2, 2]},
        "level": {"kind": "real", "shape": [2]},
    }
    assert "'audio' [3] spikes, 'touch' [2, 2] spikes" in run(program, "info").stdout


def test_bench(program, inputs):
    assert run_json(program, "bench", inputs)["samples"] == 5
    assert run_json(program, "bench")["seconds_per_sample"] > 0
