"""models/shd.mlir is Spyx's network, and follows whichever parameters it is given."""

import json
import struct

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD, Case
from equations import simulate
from programs import ROOT, SNNCC, assert_same_bytes, infer, reference, run, run_json

DEMO = ROOT / "models/shd_demo.npz"
FULL_SET = SPYX_SHD / "full_packed.npy"


def assert_spyx_classes(classes):
    np.testing.assert_array_equal(classes, np.load(SPYX_SHD / "full_sums.npy").argmax(axis=1))


@pytest.mark.parametrize("mode", [[], ["--exact"]], ids=["float64", "exact"])
def test_reference_matches_spyx_at_every_step(mode):
    case = Case("spyx_shd")
    case.check(reference(SHD_MODEL, case.input, *mode))


def test_program_matches_spyx_at_every_step(shd):
    case = Case("spyx_shd")
    case.check(infer(shd, case.input))


def test_float64_reference_gives_spyx_sums_on_the_full_set():
    sums = reference(SHD_MODEL, FULL_SET, "--packed", "time", "--readout", "sum")
    expected = np.load(SPYX_SHD / "full_sums.npy")
    np.testing.assert_allclose(sums, expected, rtol=0, atol=1e-5 * np.abs(expected).max())
    assert_spyx_classes(sums.argmax(axis=1))


def test_program_gives_spyx_classes_on_the_full_set(shd):
    labels = SPYX_SHD / "full_labels.npy"
    report = run_json(shd, "run", FULL_SET, "--packed", "time", "--labels", labels)
    assert_spyx_classes(report["classes"])
    accuracy = Case("spyx_shd").facts["full_set"]["accuracy"]
    assert report["accuracy"] == pytest.approx(accuracy, abs=1e-4)


def test_program_gives_the_exact_reference_on_the_full_set(shd):
    options = ["--packed", "time", "--readout", "sum"]
    expected = reference(SHD_MODEL, FULL_SET, "--exact", *options)
    assert_same_bytes(infer(shd, FULL_SET, *options), expected)


def test_demo_samples_are_from_the_full_set_with_their_labels():
    packed, labels = np.load(FULL_SET), np.load(SPYX_SHD / "full_labels.npy")
    every_66th = slice(None, None, 66)
    np.testing.assert_array_equal(np.packbits(np.load(DEMO)["spikes"], axis=1), packed[every_66th])
    np.testing.assert_array_equal(np.load(ROOT / "models/shd_demo_labels.npy"), labels[every_66th])


def other_parameters():
    """Unlike the trained ones in every value, and with many decays that need clipping."""
    rng = np.random.default_rng(1)
    return {
        name: (
            rng.uniform(-0.3, 1.3, array.shape)
            if name.startswith("beta")
            else rng.normal(0, 0.1, array.shape)
        ).astype(np.float32)
        for name, array in np.load(SHD_MODEL.with_suffix(".npz")).items()
    }


def save_parameters(path, parameters):
    if path.suffix == ".npz":
        np.savez(path, **parameters)
        return path
    entries, data = {}, b""
    for name, array in parameters.items():
        offsets = [len(data), len(data) + array.nbytes]
        entries[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    header = json.dumps(entries).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + data)
    return path


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_reference_follows_other_parameters(suffix, tmp_path):
    parameters = other_parameters()
    weights = save_parameters(tmp_path / f"other{suffix}", parameters)

    spiking = {"threshold": 1, "reset": "subtract", "timing": "delayed", "previous": True}
    expected = np.load(DEMO)["spikes"].astype(np.float64)
    for layer, firing in [(1, spiking), (2, spiking), (3, {})]:
        decay = parameters[f"beta{layer}"].clip(0, 1)
        expected = simulate(expected @ parameters[f"w{layer}"], decay=decay, **firing)

    assert expected.any()
    output = reference(SHD_MODEL, DEMO, "--weights", weights)
    np.testing.assert_allclose(output, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_programs_follow_other_parameters(suffix, shd, tmp_path):
    weights = save_parameters(tmp_path / f"other{suffix}", other_parameters())
    expected = reference(SHD_MODEL, DEMO, "--exact", "--weights", weights)
    assert not np.array_equal(infer(shd, DEMO), expected)

    run(SNNCC, SHD_MODEL, "--weights", weights, "-o", tmp_path / "other", "--gpu", "none")
    assert_same_bytes(infer(tmp_path / "other", DEMO), expected)
    assert_same_bytes(infer(shd, DEMO, "--weights", tmp_path / "other.snnw"), expected)
