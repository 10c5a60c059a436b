"""An array's axes mean what its maker meant, or an error names the option that settles it."""

import json

import numpy as np
import pytest
from ear import STEPS
from handwritten import random_spikes
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, run_json

X = random_spikes((12, STEPS, 16))


@pytest.fixture
def saved(tmp_path):
    def save(array, name="x.npy"):
        np.save(tmp_path / name, array)
        return tmp_path / name

    return save


@pytest.mark.parametrize("shape", [(STEPS, 12), (STEPS, 1), (9, 1)])
def test_time_may_come_first(listener, saved, shape, tmp_path):
    path = saved(random_spikes((*shape, 16)))
    refusal(listener, "run", path, naming=["x.npy", "--layout"])
    checking = ["reference", listener.with_suffix(".mlir"), path, "-o", tmp_path / "y.npy"]
    refusal(SNNCC, *checking, "--binning", f"step=1,steps={STEPS}", naming=["--layout"])
    run(SNNCC, *checking, "--binning", f"step=1,steps={STEPS}", "--layout", "btf")
    assert run_json(listener, "run", path, "--layout", "btf")["samples"] == shape[0]
    assert run_json(listener, "run", path, "--layout", "tbf")["samples"] == shape[1]


@pytest.mark.parametrize("shape", [(STEPS, STEPS), (STEPS,), (119, 12), (8, 1), (9, 2), (12, 15)])
def test_shapes_that_leave_no_doubt(listener, saved, shape):
    samples = run_json(listener, "run", saved(random_spikes((*shape, 16))))["samples"]
    assert samples == (shape[0] if len(shape) == 2 else 1)


def test_labels_that_fit_only_the_second_axis(listener, saved):
    scoring = ["run", saved(X[:, :50].swapaxes(0, 1)), "--labels", saved([0] * 12, "labels.npy")]
    refusal(listener, *scoring, naming=["--layout"])
    refusal(listener, *scoring, "--samples", ":12", naming=["--layout"])
    assert run_json(listener, *scoring, "--layout", "tbf")["samples"] == 12


def test_packed_bytes_with_time_first(listener, saved):
    path = saved(np.packbits(X, axis=1).swapaxes(0, 1))
    refusal(listener, "run", path, naming=["--packed time --layout tbf"])
    refusal(listener, "run", path, "--packed", "time", naming=["--layout"])
    unpacked = infer(listener, path, "--packed", "time", "--layout", "tbf")
    assert_same_bytes(unpacked.swapaxes(0, 1), infer(listener, X))


@pytest.mark.parametrize("steps", [STEPS, STEPS - 3])
def test_packed_bytes(listener, saved, steps):
    path, binning = saved(np.packbits(X[:, :steps], axis=1)), ["--binning", f"steps={steps}"]
    refusal(listener, "run", path, *binning, naming=["x.npy", "--packed"])
    unpacked = infer(listener, path, *binning, "--packed", "time")
    assert_same_bytes(unpacked, infer(listener, X[:, :steps]))
    assert infer(listener, path, *binning, "--layout", "btf").shape == (12, 15, 4)


def test_repeat(listener, saved, tmp_path):
    stills = X[:, :9].sum(axis=1)
    expected = infer(listener, np.repeat(stills[:, None], 30, axis=1))
    np.savetxt(tmp_path / "x.csv", stills, fmt="%d")
    for source in (stills, np.asfortranarray(stills), stills[:, None], tmp_path / "x.csv"):
        assert_same_bytes(infer(listener, source, "--repeat", 30), expected)
        pieces = ["--batch", 5, "--chunk", 7, "--samples", "1:"]
        assert_same_bytes(infer(listener, source, "--repeat", 30, *pieces), expected[1:])
    assert_same_bytes(infer(listener, stills[3], "--repeat", 30), expected[3:4])
    model = listener.with_suffix(".mlir")
    assert_same_bytes(reference(model, stills, "--repeat", 30, "--exact"), expected)
    lines = run(listener, "stream", tmp_path / "x.csv", "--repeat", 30).stdout.splitlines()
    assert len(lines) == 12
    alone = run_json(listener, "stream", saved(stills[11]), "--repeat", 30)
    assert json.loads(lines[11])["readout"] == alone["readout"]


def test_what_cannot_be_repeated(listener, saved):
    refusal(listener, "run", saved(X), "--repeat", 5, naming=["[12, 120, 16]", "--repeat"])
    events = saved(np.zeros(3, [("t", int), ("x", int)]))
    refusal(listener, "run", events, "--repeat", 5, naming=["events", "--repeat"])
    refusal(listener, "run", saved(X[0]), "--repeat", 0, naming=["--repeat"])
