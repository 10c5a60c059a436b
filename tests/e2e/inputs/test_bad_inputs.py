"""A bad input exits 2, names the file and the cause, and leaves older output untouched."""

import shutil

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD, Case
from programs import SNNCC, refusal

INPUT = SPYX_SHD / "input.npy"


@pytest.fixture(params=["program", "reference"])
def command_for(request, compiled):
    """The command that runs a model, as far as its input."""
    if request.param == "reference":
        return lambda model, *options: [SNNCC, "reference", model, *options]
    return lambda model, *options: [compiled(model, *options), "run"]


@pytest.fixture
def refuse(tmp_path):
    older = tmp_path / "older/out.npy"
    older.parent.mkdir()
    older.write_text("older output")

    def check(*command, naming):
        refusal(*command, "-o", older, naming=naming)
        assert list(older.parent.iterdir()) == [older]
        assert older.read_text() == "older output"

    return check


def saved(folder, array):
    np.save(folder / "x.npy", array)
    return folder / "x.npy"


@pytest.mark.parametrize("shape", [(2, 5, 127), (128,), (2, 2, 5, 128), (2, 0, 128)], ids=str)
def test_wrong_shape(command_for, refuse, shape, tmp_path):
    path = saved(tmp_path, np.zeros(shape, np.uint8))
    refuse(*command_for(SHD_MODEL), path, naming=[path, list(shape)])


@pytest.mark.parametrize("value", [np.uint8(2), np.int64(-1), 0.5, np.nan], ids=str)
def test_value_that_is_no_spike(command_for, refuse, value, tmp_path):
    inputs = np.zeros((5, 300, 128), type(value))
    inputs[3, 271, 99] = value
    path = saved(tmp_path, inputs)
    position = ["sample 3", "step 271", "channel 99"]
    refuse(*command_for(SHD_MODEL), path, naming=[path, *position, "--input"])


@pytest.mark.parametrize("value", [256, -1, 1.5, np.inf])
def test_value_that_is_no_count(command_for, refuse, value, tmp_path):
    case = Case("rockpool_cuba")
    inputs = np.zeros((2, 9, 16))
    inputs[1, 8, 15] = value
    path = saved(tmp_path, inputs)
    position = ["sample 1", "step 8", "channel 15"]
    refuse(*command_for(case.model, *case.options()), path, naming=[path, *position])


@pytest.mark.parametrize("length", [0, 5, 60, 128, -1])
def test_cut_npy(command_for, refuse, length, tmp_path):
    path = tmp_path / "cut.npy"
    path.write_bytes(INPUT.read_bytes()[:length])
    refuse(*command_for(SHD_MODEL), path, naming=[path])


def test_missing_input(command_for, refuse, tmp_path):
    refuse(*command_for(SHD_MODEL), tmp_path / "absent.npy", naming=[tmp_path / "absent.npy"])


def test_output_folder_that_does_not_exist(command_for, tmp_path):
    output = tmp_path / "nowhere/y.npy"
    refusal(*command_for(SHD_MODEL), INPUT, "-o", output, naming=[output])
    assert not any(tmp_path.iterdir())


def test_output_that_is_the_input(command_for, tmp_path):
    path = shutil.copy(INPUT, tmp_path / "x.npy")
    refusal(*command_for(SHD_MODEL), path, "-o", path, naming=[path])
    assert path.read_bytes() == INPUT.read_bytes()


@pytest.mark.parametrize(
    "options", ["--frobnicate", "--readout median", "--layout ftb", "--packed channels"]
)
def test_bad_option(command_for, refuse, options):
    refuse(*command_for(SHD_MODEL), INPUT, *options.split(), naming=options.split())


@pytest.mark.parametrize("options", ["--threads 0", "--batch -1", "--chunk many", "--isa z80"])
def test_bad_option_of_a_program(shd, refuse, options):
    refuse(shd, "run", INPUT, *options.split(), naming=options.split()[1:])


def test_unknown_command(shd):
    refusal(shd, "train", naming=["train"])


def test_labels_of_another_length(shd, refuse):
    labels = SPYX_SHD / "full_labels.npy"
    refuse(shd, "run", INPUT, "--labels", labels, naming=[labels, "640", "64"])


def test_expected_output_of_another_shape(shd, tmp_path):
    path = saved(tmp_path, np.zeros((64, 256, 19), np.float32))
    refusal(shd, "compare", INPUT, path, naming=[path, "19", "20"])


def test_missing_weight_file(shd, refuse, tmp_path):
    program = shutil.copy(shd, tmp_path / "alone")
    refuse(program, "run", INPUT, naming=[tmp_path / "alone.snnw"])


def test_weight_file_of_another_model(shd, compiled, refuse):
    case = Case("rockpool_cuba")
    weights = f"{compiled(case.model, *case.options())}.snnw"
    refuse(shd, "run", INPUT, "--weights", weights, naming=[weights, "model"])


def test_damaged_weight_file(shd, refuse, tmp_path):
    whole = shd.with_name(f"{shd.name}.snnw").read_bytes()
    damaged = [b"", whole[:10], whole[:-1], whole + b"\0"]
    for at in [*range(0, 64, 3), len(whole) // 2, len(whole) - 1]:
        damaged.append(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    weights = tmp_path / "damaged.snnw"
    for contents in damaged:
        weights.write_bytes(contents)
        refuse(shd, "run", INPUT, "--weights", weights, naming=[weights])


@pytest.mark.parametrize(
    ("name", "start", "cure"),
    [("x.csv.gz", b"\x1f\x8b\x08\0", "unpack"), ("x.XLSX", b"PK\3\4", "as CSV")],
)
def test_formats_that_are_one_step_away(shd, name, start, cure, tmp_path):
    (tmp_path / name).write_bytes(start + bytes(50))
    refusal(shd, "run", tmp_path / name, naming=[name, cure])
