"""Today's compiler and programs take the frozen files and command lines of tests/compat."""

import json
import re
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from elf import exports_of
from programs import ROOT, SNNCC, assert_same_bytes, infer, refusal, run, snncc, without_ptxas

FROZEN = ROOT / "tests/compat"
COMMANDS = json.loads((FROZEN / "commands.json").read_text())
RETRAINED = json.loads((FROZEN / "retrained/cases.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "compat")


def keys_of(value, prefix=""):
    """Those of an inner object follow its own, after a dot."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        yield from keys_of(inner, f"{prefix}{key}.")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command["line"][:60])
def test_command_line(command, compiled, folder):
    name, *words = command["line"].split()
    if name != "snncc":
        words += ["--weights", f"{name}.snnw"]
    program = SNNCC if name == "snncc" else compiled(FROZEN / f"{name}.mlir")
    printed = run(program, *words, status=command["status"], cwd=folder, env=without_ptxas()).stdout
    if "prints" in command:
        assert printed == command["prints"]
    if "keys" in command:
        assert set(keys_of(json.loads(printed.splitlines()[0]))) >= set(command["keys"].split())
    for written, frozen in command.get("writes", {}).items():
        assert_same_bytes(np.load(folder / written), np.load(FROZEN / frozen))


def test_a_stream_resumes_from_its_saved_state(compiled, folder):
    """The state was saved after the first 20 events of sample 0."""
    options = ["--binning", "step=0.001,steps=12", "--weights", "dense.snnw"]
    command = compiled(FROZEN / "dense.mlir"), "stream", *options
    whole = run(*command, "events.npz", "--samples", "0:1", cwd=folder).stdout
    assert whole
    assert run(*command, "rest.csv", "--load-state", "stream.state", cwd=folder).stdout == whole


@pytest.mark.parametrize("case", RETRAINED, ids=lambda case: case["name"])
def test_retrained_weights_and_their_saved_state(case, compiled):
    model, *options = case["model"].split()
    program, stem = compiled(FROZEN / model, *options), FROZEN / "retrained" / case["name"]
    weights = ["--weights", f"{stem}.snnw"]
    expected = np.load(f"{stem}_output.npy")
    assert_same_bytes(infer(program, FROZEN / case["input"], *weights), expected)
    assert not np.array_equal(infer(program, FROZEN / case["input"]), expected)

    resumed = [f"{stem}_rest.csv", "--load-state", f"{stem}.state", "--readout", case["readout"]]
    # That release never started afresh.
    printed = run(program, "stream", *resumed, *weights, "--window", 4, "--continuous").stdout
    assert printed == Path(f"{stem}_lines.txt").read_text()


def test_the_c_program(folder):
    """With the frozen header it stands for a program that was built then."""
    library = folder / "today/libdense.so"
    library.parent.mkdir()
    snncc(FROZEN / "dense.mlir", "--emit", "shared", "--gpu", "none", "-o", library)
    declared = re.findall(r"^SNNCC_API .*?(snncc_\w+)\(", (FROZEN / "snncc.h").read_text(), re.M)
    assert "snncc_model_load" in declared
    assert exports_of(library) >= set(declared)

    expected = (FROZEN / "client.txt").read_text()
    for source in (folder / "client.c", shutil.copy(folder / "client.c", library.parent)):
        linking = [library, f"-Wl,-rpath,{library.parent}", "-o", folder / "client"]
        run("clang", "-std=c99", "-Wall", "-Werror", source, *linking)
        for words in (["resume", "client.state"], ["save", "new.state"], ["resume", "new.state"]):
            assert run(folder / "client", "dense.snnw", *words, cwd=folder).stdout == expected


def make_newer(path, offset):
    contents = bytearray(path.read_bytes())
    assert struct.unpack_from("<I", contents, offset) == (1,)
    struct.pack_into("<I", contents, offset, 1000)
    path.write_bytes(contents)


def test_newer_formats_are_called_so(compiled, folder):
    program = compiled(FROZEN / "dense.mlir")
    state, weights = folder / "stream.state", folder / "dense.snnw"
    make_newer(state, 4)
    naming = [state, "version 1000", "newer"]
    refusal(program, "stream", folder / "rest.csv", "--load-state", state, naming=naming)

    # The version is the first field of the FlatBuffer's root table.
    contents = weights.read_bytes()
    (table,) = struct.unpack_from("<I", contents)
    vtable = table - struct.unpack_from("<i", contents, table)[0]
    make_newer(weights, table + struct.unpack_from("<H", contents, vtable + 4)[0])
    naming = [weights, "version 1000", "newer"]
    refusal(program, "run", folder / "dense_input.npy", "--weights", weights, naming=naming)
    like = ["--emit", "weights", "--like", weights, "-o", folder / "new.snnw"]
    refusal(SNNCC, folder / "dense.mlir", *like, naming=[weights, "newer"])
