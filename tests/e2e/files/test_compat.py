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
DENSE = FROZEN / "dense.mlir"
COMMANDS = json.loads((FROZEN / "commands.json").read_text())
RETRAINED = json.loads((FROZEN / "retrained/cases.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "compat")


def upgrade(old, folder, model, *options):
    """Puts the file into `folder` in today's format, as the changelog tells its owner to."""
    new = folder / f"upgraded{old.suffix}"
    snncc("upgrade", model, *options, old, "-o", new)
    return new


def keys_of(value, prefix=""):
    """Those of an inner object follow its own, after a dot."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        yield from keys_of(inner, f"{prefix}{key}.")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command["line"][:60])
def test_command_line(command, compiled, folder):
    name, *words = command["line"].split()
    if name != "snncc":
        words += ["--weights", upgrade(FROZEN / f"{name}.snnw", folder, FROZEN / f"{name}.mlir")]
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
    weights, state = (
        upgrade(FROZEN / old, folder, DENSE) for old in ("dense.snnw", "stream.state")
    )
    command = compiled(DENSE), "stream", "--binning", "step=0.001,steps=12", "--weights", weights
    whole = run(*command, "events.npz", "--samples", "0:1", cwd=folder).stdout
    assert whole
    assert run(*command, "rest.csv", "--load-state", state, cwd=folder).stdout == whole


@pytest.mark.parametrize("case", RETRAINED, ids=lambda case: case["name"])
def test_retrained_weights_and_their_saved_state(case, compiled, tmp_path):
    model, *options = case["model"].split()
    program, stem = compiled(FROZEN / model, *options), FROZEN / "retrained" / case["name"]
    weights = ["--weights", upgrade(stem.with_suffix(".snnw"), tmp_path, FROZEN / model, *options)]
    state = upgrade(stem.with_suffix(".state"), tmp_path, FROZEN / model, *options)
    expected = np.load(f"{stem}_output.npy")
    assert_same_bytes(infer(program, FROZEN / case["input"], *weights), expected)
    assert not np.array_equal(infer(program, FROZEN / case["input"]), expected)

    resumed = [f"{stem}_rest.csv", "--load-state", state, "--readout", case["readout"]]
    # That release never started afresh.
    printed = run(program, "stream", *resumed, *weights, "--window", 4, "--continuous").stdout
    assert printed == Path(f"{stem}_lines.txt").read_text()


def assert_frozen_results(program, stem, weights, state):
    output = infer(program, f"{stem}_input.npy", "--weights", weights)
    assert_same_bytes(output, np.load(f"{stem}_output.npy"))
    resumed = [f"{stem}_rest.csv", "--load-state", state, "--window", 4, "--readout", "sum"]
    printed = run(program, "stream", *resumed, "--weights", weights).stdout
    assert printed == Path(f"{stem}_lines.txt").read_text()


@pytest.mark.parametrize("name", ["images", "scans"])
def test_each_layout_of_version_1(name, compiled, tmp_path):
    """In scans, the frozen weights and the model's own take a fourth limb in different layers."""
    stem = FROZEN / "layouts" / name
    model = stem.with_suffix(".mlir")
    weights = upgrade(stem.with_suffix(".snnw"), tmp_path, model)
    state = upgrade(stem.with_suffix(".state"), tmp_path, model)
    program = compiled(model, *["--formats-of", weights] * (name == "scans"))
    assert_frozen_results(program, stem, weights, state)


@pytest.mark.parametrize("name", ["layouts/images", "format2/layers"])
def test_format_2_needs_no_upgrade(name, compiled):
    stem, frozen = FROZEN / name, FROZEN / "format2" / Path(name).name
    program = compiled(stem.with_suffix(".mlir"))
    assert_frozen_results(program, stem, frozen.with_suffix(".snnw"), frozen.with_suffix(".state"))


def test_the_c_program(folder):
    """With the frozen header it stands for a program that was built then."""
    library = folder / "today/libdense.so"
    library.parent.mkdir()
    snncc(DENSE, "--emit", "shared", "--gpu", "none", "-o", library)
    declared = re.findall(r"^SNNCC_API .*?(snncc_\w+)\(", (FROZEN / "snncc.h").read_text(), re.M)
    assert "snncc_model_load" in declared
    assert exports_of(library) >= set(declared)

    expected = (FROZEN / "client.txt").read_text()
    weights, state = (
        upgrade(FROZEN / old, folder, DENSE) for old in ("dense.snnw", "client.state")
    )
    for source in (folder / "client.c", shutil.copy(folder / "client.c", library.parent)):
        linking = [library, f"-Wl,-rpath,{library.parent}", "-o", folder / "client"]
        run("clang", "-std=c99", "-Wall", "-Werror", source, *linking)
        for words in (["resume", state], ["save", "new.state"], ["resume", "new.state"]):
            assert run(folder / "client", weights, *words, cwd=folder).stdout == expected
    for files in (["dense.snnw", "resume", state], [weights, "resume", "client.state"]):
        assert (
            "snncc upgrade MODEL.mlir"
            in run(folder / "client", *files, status=2, cwd=folder).stderr
        )


def make_newer(path, offset):
    contents = bytearray(path.read_bytes())
    assert struct.unpack_from("<I", contents, offset) == (1,)
    struct.pack_into("<I", contents, offset, 1000)
    path.write_bytes(contents)


def test_newer_formats_are_called_so(compiled, folder):
    program = compiled(DENSE)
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
    for newer in (state, weights):
        refusal(SNNCC, "upgrade", DENSE, newer, "-o", folder / "new", naming=[newer, "newer"])
