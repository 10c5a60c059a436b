"""An old, missing or wrong ptxas costs cubins, and never a program."""

import numpy as np
import pytest
from gpu import trace_on_gpu
from handwritten import random_spikes, write_linear
from programs import SNNCC, assert_same_bytes, infer, refusal, run, run_json, without_ptxas

# Called as `ptxas --gpu-name sm_86 -o CUBIN PTX`. The simulator refuses any cubin unread.
WORKING = r"""
[ "$1" = --version ] && { echo "Cuda compilation tools, release %s, V0"; exit; }
case $2 in
  %s) printf '\177ELF%s' >"$4" ;;
  *) echo "ptxas fatal   : Value '$2' is not defined for option 'gpu-name'" >&2; exit 255 ;;
esac
"""
NEW = WORKING % ("12.9", "*", r"\0" * 60)
OLD = WORKING % ("10.2", "sm_75", r"\0" * 60)
WRONG = {
    "another_program": "echo 'usage: ptxas [fish]'",
    "fails": "exit 1",
    "crashes": "kill -SEGV $$",
    "writes_nothing": 'echo "release 12.9"',
    "writes_no_elf": 'echo "release 12.9"; [ "$1" = --version ] || echo text >"$4"',
    "writes_a_part": WORKING % ("12.9", "*", r"\1" * 60),
}


def write_ptxas(folder, script):
    folder.mkdir(parents=True)
    path = folder / "ptxas"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def model(tmp_path):
    return write_linear(tmp_path, "spikes", np.arange(35).reshape(7, 5))


@pytest.fixture
def build(model):
    """Compiles for sm_75 and sm_86, and runs on sm_86. Gives the notes, and who has a cubin."""

    def compile_and_run(*options, **variables):
        program, inputs = model.with_suffix(""), random_spikes((2, 9, 7))
        command = [SNNCC, model, "-o", program, "--gpu", "sm_75,sm_86", *options]
        notes = run(*command, env=without_ptxas() | variables).stderr
        assert all(line.startswith("snncc: note: ") for line in notes.splitlines()), notes

        output, trace = trace_on_gpu(program, inputs, sm=86)
        assert_same_bytes(output, infer(program, inputs))
        code = run_json(program, "info")["gpu_code"]
        offered = [module["kind"] for module in trace.modules]
        assert offered == (["cubin", "ptx"] if code["sm_86"]["cubin"] else ["ptx"])
        return notes, [gpu for gpu in code if code[gpu]["cubin"]]

    return compile_and_run


def test_none_is_found(build):
    notes, cubins = build()
    assert "found no ptxas" in notes
    assert "PTX alone for sm_75, sm_86" in notes
    assert not cubins


def test_it_is_found_on_path_or_in_cuda_home(build, tmp_path):
    ptxas = write_ptxas(tmp_path / "cuda/bin", NEW)
    assert build(PATH=str(ptxas.parent)) == ("", ["sm_75", "sm_86"])
    assert build(CUDA_HOME=str(tmp_path / "cuda")) == ("", ["sm_75", "sm_86"])


def test_the_one_that_is_named_is_the_only_one_tried(build, tmp_path):
    other = write_ptxas(tmp_path / "new", NEW)
    notes, cubins = build("--ptxas", tmp_path / "absent", PATH=str(other.parent))
    assert f"{tmp_path}/absent does not exist" in notes
    assert not cubins


def test_an_old_one_assembles_what_it_can(build, tmp_path):
    ptxas = write_ptxas(tmp_path / "old", OLD)
    notes, cubins = build("--ptxas", ptxas)
    assert f"{ptxas} (CUDA 10.2) cannot assemble for sm_86: Value 'sm_86' is not defined" in notes
    assert "PTX alone for sm_86;" in notes
    assert cubins == ["sm_75"]


@pytest.mark.parametrize("script", WRONG.values(), ids=WRONG)
def test_a_wrong_one_is_named(script, build, tmp_path):
    ptxas = write_ptxas(tmp_path / "wrong", script)
    notes, cubins = build(PATH=str(ptxas.parent))
    assert str(ptxas) in notes
    assert "PTX alone for sm_75, sm_86" in notes
    assert not cubins


@pytest.mark.parametrize("script", [OLD, WRONG["another_program"]], ids=["old", "wrong"])
def test_a_later_one_on_path_makes_up_for_the_first(script, build, tmp_path):
    first, second = write_ptxas(tmp_path / "a", script), write_ptxas(tmp_path / "b", NEW)
    notes, cubins = build(PATH=f"{first.parent}:{second.parent}")
    assert str(first) in notes
    assert "PTX alone" not in notes
    assert cubins == ["sm_75", "sm_86"]


def test_a_cubin_alone_needs_a_ptxas_that_can_make_it(model, tmp_path):
    cubin = tmp_path / "net.cubin"
    command = [SNNCC, model, "--emit", "cubin", "--gpu", "sm_86", "-o", cubin]
    refusal(*command, naming=["no ptxas", "--ptxas"], env=without_ptxas())
    old = write_ptxas(tmp_path / "old", OLD)
    refusal(*command, "--ptxas", old, naming=[old, "CUDA 10.2", "sm_86"])
    assert not cubin.exists()
