"""An emitted program is small, needs only an old libc, and runs from anywhere."""

import shutil

import pytest
from cases import SHD_MODEL
from elf import assert_needs_only_glibc_2_17
from programs import ROOT, SNNCC, run

DEMO = ROOT / "models/shd_demo.npz"


@pytest.fixture
def classes(shd):
    printed = run(shd, "run", DEMO).stdout
    assert len(printed.split()) == 10
    return printed


@pytest.fixture
def moved(shd, tmp_path):
    """The program and its weights in another folder, under another name."""
    folder = tmp_path / "some where"
    folder.mkdir()
    shutil.copy(f"{shd}.snnw", folder / "digits.snnw")
    return shutil.copy(shd, folder / "digits")


def test_is_small(shd):
    assert shd.stat().st_size < 3_000_000


def test_needs_only_glibc_2_17(shd):
    assert_needs_only_glibc_2_17(shd)


def test_runs_after_a_move_in_an_empty_environment(moved, classes):
    assert run("env", "-i", moved, "run", DEMO, cwd="/").stdout == classes


def test_runs_through_a_symbolic_link(moved, classes, tmp_path):
    (tmp_path / "link").symlink_to(moved)
    assert run("./link", "run", DEMO, cwd=tmp_path).stdout == classes


def test_runs_through_path(moved, classes):
    assert run("digits", "run", DEMO, cwd="/", env={"PATH": str(moved.parent)}).stdout == classes


def test_compiles_with_an_empty_path_and_leaves_just_two_files(shd, classes, tmp_path):
    run(SNNCC, SHD_MODEL, "-o", "shd", cwd=tmp_path, env={"PATH": ""})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["shd", "shd.snnw"]
    assert run(tmp_path / "shd", "run", DEMO).stdout == classes
    assert (tmp_path / "shd").read_bytes() == shd.read_bytes()
