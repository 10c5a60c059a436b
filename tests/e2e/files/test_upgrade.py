"""What `snncc upgrade` and the programs say of old files. test_compat.py checks the results."""

import shutil

import pytest
from programs import ROOT, SNNCC, refusal, run, snncc

FROZEN = ROOT / "tests/compat"
DENSE, SCANS = FROZEN / "dense.mlir", FROZEN / "layouts/scans.mlir"
OLD_FILES = pytest.mark.parametrize(
    "old", [FROZEN / "dense.snnw", FROZEN / "retrained/dense_binned.state"], ids=["snnw", "state"]
)


def refuse(model, old, folder, *options, naming):
    refusal(SNNCC, "upgrade", model, old, "-o", folder / "new", *options, naming=naming)
    assert not (folder / "new").exists()


def test_a_program_names_the_command(compiled):
    weights, state = FROZEN / "dense.snnw", FROZEN / "stream.state"
    command = f"snncc upgrade MODEL.mlir {weights} -o NEW.snnw"
    refusal(compiled(DENSE), "info", "--weights", weights, naming=["version 1", command])
    naming = [state, "version 1", "snncc upgrade MODEL.mlir"]
    refusal(compiled(DENSE), "stream", "--load-state", state, input="", naming=naming)


def test_like_asks_for_a_new_program(tmp_path):
    like = ["--emit", "weights", "--like", FROZEN / "dense.snnw", "-o", tmp_path / "new.snnw"]
    refusal(SNNCC, DENSE, *like, naming=["version 1", "compile the program again, and deploy it"])


@OLD_FILES
def test_only_the_shapes_matter_and_a_second_upgrade_copies(old, tmp_path):
    snncc("upgrade", DENSE, old, "-o", tmp_path / "new")
    alone = shutil.copy(DENSE, tmp_path)
    snncc("upgrade", alone, old, "-o", tmp_path / "alone")
    again = snncc("upgrade", DENSE, tmp_path / "new", "-o", tmp_path / "again")
    assert "already" in again.stderr
    assert len({(tmp_path / name).read_bytes() for name in ("new", "alone", "again")}) == 1


@OLD_FILES
def test_the_old_file_is_kept(old, tmp_path):
    copy = tmp_path / old.name
    shutil.copy(old, copy)
    (tmp_path / "link").symlink_to(copy)
    for output in (copy, tmp_path / "link"):
        refusal(SNNCC, "upgrade", DENSE, copy, "-o", output, naming=["another name"])
    assert copy.read_bytes() == old.read_bytes()


@OLD_FILES
def test_a_file_of_another_model_is_refused(old, tmp_path):
    other = tmp_path / "other.mlir"
    other.write_text(DENSE.read_text().replace("decay(0.8)", "decay(0.7)"))
    snncc("upgrade", DENSE, old, "-o", tmp_path / "current")
    for file in (old, tmp_path / "current"):
        refuse(other, file, tmp_path, naming=[file, "structure"])
    refuse(DENSE, old, tmp_path, "--precision", "int8", naming=["precision exact, not int8"])


@OLD_FILES
def test_a_damaged_file_is_refused(old, tmp_path):
    whole, broken = old.read_bytes(), tmp_path / "broken"
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for contents in (whole[:20], whole[:-1], flipped):
        broken.write_bytes(contents)
        refuse(DENSE, broken, tmp_path, naming=[broken, "damaged"])
    refuse(DENSE, FROZEN / "dense.npz", tmp_path, naming=["neither a weight file nor"])


def test_wider_weights_than_the_models_own_name_the_option(compiled, tmp_path):
    new = tmp_path / "new.snnw"
    note = snncc("upgrade", SCANS, SCANS.with_suffix(".snnw"), "-o", new).stderr
    assert f"--formats-of {new}" in note
    refusal(compiled(SCANS), "info", "--weights", new, naming=["number formats"])


def test_help_lists_its_own_options():
    text = run(SNNCC, "upgrade", "--help").stdout
    assert "OLD" in text
    assert "--from" in text
    assert "--gpu" not in text
