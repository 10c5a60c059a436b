"""A bad model exits 2, names the file and the cause, and leaves older output untouched."""

import re

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD
from handwritten import write_linear, write_model
from programs import SNNCC, refusal

SHD_TEXT = SHD_MODEL.read_text()


@pytest.fixture(params=["compile", "reference"])
def refuse(request, tmp_path):
    """Checks that a model is refused, both by the compiler and by the interpreter."""
    folder = tmp_path / "older"
    folder.mkdir()
    older = {"out": "older output", "out.snnw": "older weights"}
    for name, text in older.items():
        (folder / name).write_text(text)

    def check(model, *options, naming):
        command = [model]
        if request.param == "reference":
            command = ["reference", model, SPYX_SHD / "input.npy"]
        message = refusal(SNNCC, *command, "-o", folder / "out", *options, naming=naming)
        assert {path.name: path.read_text() for path in folder.iterdir()} == older
        return message

    return check


def edited_shd(folder, old, new):
    assert old in SHD_TEXT
    model = folder / "edited.mlir"
    text = SHD_TEXT.replace(old, new, 1)
    model.write_text(text.replace('"shd.npz"', f'"{SHD_MODEL.with_suffix(".npz")}"'))
    return model


@pytest.mark.parametrize("suffix", [".mlir", ".nir"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut", "binary"])
def test_unreadable_model(refuse, suffix, damage, tmp_path):
    model = tmp_path / f"broken{suffix}"
    whole = (SHD_MODEL if suffix == ".mlir" else SPYX_SHD / "model.nir").read_bytes()
    contents = {"empty": b"", "cut": whole[:-200], "binary": np.random.default_rng(0).bytes(5000)}
    if damage in contents:
        model.write_bytes(contents[damage])
    refuse(model, *(["--from", "spyx-0.1"] if suffix == ".nir" else []), naming=[model])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("snn.lif", "snn.izhikevich", "snn.izhikevich"),
        ("threshold(1.0)", "treshold(1.0)", "treshold"),
        ("reset(subtract,", "reset(halve,", "subtract"),
        ("snn.linear %s1, %w2", "snn.linear %s1, %w3", "%w3"),
    ],
)
def test_mistake_in_a_model(refuse, old, new, cause, tmp_path):
    model = edited_shd(tmp_path, old, new)
    line = SHD_TEXT[: SHD_TEXT.index(old)].count("\n") + 1
    refuse(model, naming=[f"{model}:{line}:", cause, new])


def test_error_shows_its_line_with_a_caret_and_its_notes(refuse, tmp_path):
    model = edited_shd(tmp_path, '"hidden2"', '"hidden1"')
    heading, source, caret, note = refuse(model, naming=[]).splitlines()
    line, column = map(
        int, re.match(rf"{re.escape(str(model))}:(\d+):(\d+): error: ", heading).groups()
    )
    assert source == model.read_text().splitlines()[line - 1]
    assert caret == " " * (column - 1) + "^"
    assert note.startswith(f"  note: {model}:{line - 4}:")


def test_error_in_a_huge_line_shows_only_its_surroundings(refuse, tmp_path):
    numbers = "0.5, " * 5000
    model = edited_shd(
        tmp_path, ": tensor<20xf32>", f": tensor<20xf32> = dense<[{numbers} oops {numbers}]>"
    )
    _, source, caret = refuse(model, naming=[model]).splitlines()
    assert len(source) < 150
    assert source[caret.index("^") :].startswith("oops")


@pytest.mark.parametrize(
    ("w2", "causes"),
    [
        (None, []),
        (np.zeros((128, 127), np.float32), ["128", "127"]),
        (np.full((128, 128), np.nan, np.float32), ["NaN"]),
    ],
    ids=["missing", "shape", "nan"],
)
def test_bad_parameter(refuse, w2, causes, tmp_path):
    parameters = {**np.load(SHD_MODEL.with_suffix(".npz")), "w2": w2}
    weights = tmp_path / "other.npz"
    np.savez(weights, **{name: array for name, array in parameters.items() if array is not None})
    refuse(SHD_MODEL, "--weights", weights, naming=[weights, "w2", *causes])


def test_missing_parameter_file(refuse, tmp_path):
    model = tmp_path / "alone.mlir"
    model.write_text(SHD_TEXT)
    refuse(model, naming=[tmp_path / "shd.npz"])


def test_nan_from_parameter_arithmetic(refuse, tmp_path):
    setup = "%beta = math.sqrt %raw : tensor<2xf32>"
    body = '%y = snn.li "leaky" %x decay(%beta) : <2 x f32> -> <2 x f32>'
    model = write_model(tmp_path, "2 x f32", "2 x f32", body, setup, raw=[1, -1])
    refuse(model, naming=[f"{model}:3:", "NaN"])


@pytest.mark.parametrize("kind", ["spikes", "f32"])
def test_infinite_weight(refuse, kind, tmp_path):
    model = write_linear(tmp_path, kind, [[1, np.inf]])
    refuse(model, naming=[model, "infinite"])


def test_unknown_option(refuse):
    refuse(SHD_MODEL, "--frobnicate", naming=["--frobnicate"])


def test_unknown_choice(refuse):
    refuse(SPYX_SHD / "model.nir", "--from", "norse", "--input", "bits", naming=["bits", "counts"])


def test_no_arguments():
    refusal(SNNCC, naming=["--help"])


def test_output_folder_that_does_not_exist(tmp_path):
    program = tmp_path / "nowhere/shd"
    refusal(SNNCC, SHD_MODEL, "-o", program, naming=[program.parent])
    assert not any(tmp_path.iterdir())


def test_reference_refuses_what_passes_have_made(tmp_path):
    body = "%y = snn.layer -> <128 x spikes> { snn.yield %x : <128 x spikes> }"
    model = write_model(tmp_path, "128 x spikes", "128 x spikes", body)
    command = [SNNCC, "reference", model, SPYX_SHD / "input.npy", "-o", tmp_path / "y.npy"]
    refusal(*command, naming=[f"{model}:5:", "snn.layer"])


def test_the_reference_does_not_replace_a_models_parameters(tmp_path):
    model = write_linear(tmp_path, "spikes", np.eye(3))
    parameters = model.with_suffix(".npz")
    before = parameters.read_bytes()
    np.save(tmp_path / "x.npy", np.ones((1, 2, 3)))
    refusal(SNNCC, "reference", model, tmp_path / "x.npy", "-o", parameters, naming=["replace"])
    assert parameters.read_bytes() == before
