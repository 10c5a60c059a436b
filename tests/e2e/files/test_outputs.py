"""Which files a command may replace, `-` for standard output, and temporary files."""

import io
import json
import os
import signal
import struct
import subprocess
import time

import numpy as np
import pytest
import two_layers
from handwritten import write_linear
from programs import SNNCC, assert_same_bytes, infer, refusal, run, snncc, without_ptxas

LIBRARY = ["--emit", "shared", "--gpu", "none", "-o", "libnet.so"]


@pytest.fixture
def model(tmp_path):
    (tmp_path / "source").mkdir()
    return write_linear(tmp_path / "source", "spikes", np.ones((2, 3)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, which starts out empty."""
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def printed_by(*command):
    """Standard output as bytes, and standard error as text."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, check=True, env=without_ptxas())
    return result.stdout, result.stderr.decode()


def safetensors(header, data=b""):
    text = json.dumps(header, separators=(",", ":")).encode()
    return struct.pack("<Q", len(text)) + text + data


@pytest.mark.parametrize("text", ["int mine;\n", ""])
@pytest.mark.parametrize(
    ("name", "cure"),
    [("snncc.h", "-o"), ("net.h", "--prefix"), ("netConfig.cmake", "-o"), ("net.pc", "-o")],
)
def test_a_users_file_beside_a_library_stays(name, cure, text, model, folder):
    (folder / name).write_text(text)
    refusal(SNNCC, model, *LIBRARY, naming=[name, "did not write", cure])
    assert contents_of(folder) == {name: text.encode()}


def test_another_prefix_spares_it(model, folder):
    (folder / "net.h").write_text("int mine;\n")
    snncc(model, *LIBRARY, "--prefix", "compiled")
    assert (folder / "net.h").read_text() == "int mine;\n"


def test_nor_is_it_replaced_through_a_link(model, folder):
    (folder / "notes").write_text("mine")
    (folder / "net.h").symlink_to("notes")
    refusal(SNNCC, model, *LIBRARY, naming=["net.h", "did not write"])
    assert (folder / "notes").read_text() == "mine"


def test_what_snncc_wrote_and_the_weights_are_replaced(model, folder):
    snncc(model, *LIBRARY)
    first = contents_of(folder)
    (folder / "snncc.h").write_text("/* The C API of a model that snncc has compiled.\n * Older */")
    (folder / "libnet.so.snnw").write_text("anything")
    (folder / "libnet.so").write_text("named by -o")
    snncc(model, *LIBRARY)
    assert contents_of(folder) == first


@pytest.mark.parametrize("name", ["snncc.h", "net.h", "net.pc"])
def test_a_library_cannot_have_the_name_of_a_file_beside_it(name, model, folder):
    refusal(SNNCC, model, *LIBRARY[:-1], name, naming=[name, "another name"])
    assert not contents_of(folder)


def test_a_file_that_is_read_is_not_taken_for_old_weights(model, folder):
    (folder / "net.snnw").symlink_to(model)
    refusal(SNNCC, model, "--gpu", "none", "-o", "net", naming=["net.snnw", "being read"])


@pytest.mark.parametrize(
    "theirs",
    [
        safetensors({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}, bytes(4)),
        struct.pack("<Q", 2**64 - 1) + b"[" * 100_000,
        b"short",
    ],
    ids=["checkpoint", "brackets", "short"],
)
def test_a_users_parameters_stay(theirs, model, folder):
    (folder / "net.safetensors").write_bytes(theirs)
    refusal(SNNCC, model, "--emit", "mlir", "-o", "net.mlir", naming=["net.safetensors", "-o"])
    assert contents_of(folder) == {"net.safetensors": theirs}


@pytest.mark.parametrize("name", ["w", 'é \\"}],{'])
def test_an_editable_model_is_written_again(name, model, folder):
    np.savez(model.with_suffix(".npz"), **{name: np.ones((2, 3), np.float32)})
    spelled = name.replace("\\", "\\\\").replace('"', '\\"')
    model.write_text(model.read_text().replace('"w"', f'"{spelled}"'))
    snncc(model, "--emit", "mlir", "-o", "net.mlir")
    first = contents_of(folder)
    snncc(model, "--emit", "mlir", "-o", "net.mlir")
    assert contents_of(folder) == first


@pytest.mark.parametrize(
    "options",
    [["--emit", "weights"], ["--emit", "llvm"], ["--emit", "ptx"], ["--embed-weights"]],
    ids=lambda options: options[-1],
)
def test_the_compiler_writes_to_standard_output(options, model, folder):
    command = SNNCC, model, *options, "--gpu", "sm_86", "-o"
    printed, _ = printed_by(*command, "-")
    assert not contents_of(folder)
    printed_by(*command, "./-")
    assert contents_of(folder) == {"-": printed}


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
@pytest.mark.parametrize(
    ("options", "naming"),
    [
        ([], "--embed-weights"),
        (["--emit", "shared", "--embed-weights"], "header"),
        (["--emit", "static"], "header"),
        (["--emit", "mlir"], ".mlir"),
        (["--emit", "llvm", "--explain"], "--explain"),
    ],
)
def test_or_says_why_not(options, naming, output, model, folder):
    refusal(SNNCC, model, *options, "-o", output, naming=[naming])
    assert not contents_of(folder)


def test_nothing_is_written_beside_dev_null(model, folder):
    (folder / "libnet.so").symlink_to("/dev/null")
    snncc(model, *LIBRARY)
    assert list(contents_of(folder)) == ["libnet.so"]


def test_an_explanation_never_lands_in_the_output(model, folder):
    command = SNNCC, model, "--explain", "--emit", "weights", "-o", "net.snnw"
    refusal(*command, naming=["standard output"], preexec_fn=lambda: os.close(1))
    assert not contents_of(folder)


def test_arrays_go_to_standard_output_and_text_gives_way(probed, files, folder):
    expected = infer(probed, two_layers.INPUT)
    inputs, outputs = files(expected)
    printed, text = printed_by(probed, "run", inputs, "-o", "-", "--stats")
    assert_same_bytes(np.load(io.BytesIO(printed)), expected)
    assert printed.endswith(expected.tobytes())
    assert text

    printed, _ = printed_by(probed, "run", inputs, "--record", "-")
    assert printed.startswith(b"PK")
    assert np.load(io.BytesIO(printed)).files
    printed, text = printed_by(probed, "compare", inputs, outputs, "--report", "-")
    assert printed.lower().startswith(b"<!doctype html>")
    assert run(probed, "compare", inputs, outputs).stdout in text
    assert not contents_of(folder)


def test_so_does_the_reference(model, folder):
    np.save(model.with_name("x.npy"), [[1, 1]])
    printed, _ = printed_by(SNNCC, "reference", model, model.with_name("x.npy"), "-o", "-")
    assert np.load(io.BytesIO(printed)).tolist() == [[[2, 2, 2]]]
    assert not contents_of(folder)


@pytest.mark.parametrize(
    ("words", "naming"),
    [
        (["run", "-o", "-", "--json"], "--json"),
        (["run", "-o", "-", "--record", "/dev/stdout"], "--record"),
        (["run", "-o", "both", "--record", "../here/both"], "--record"),
        (["stream", "--window", 1, "--save-state", "-"], "--save-state"),
    ],
)
def test_two_results_cannot_share_a_place(words, naming, probed, files, folder):
    inputs, _ = files(two_layers.INPUT, two_layers.INPUT[:1])
    refusal(probed, words[0], inputs, *words[1:], naming=[naming])
    assert not contents_of(folder)


@pytest.mark.parametrize("name", ["50%", "absent/folder"])
def test_any_tmpdir_will_do(name, model, folder):
    (folder / "50%").mkdir()
    environment = without_ptxas() | {"TMPDIR": folder / name}
    run(SNNCC, model, "--gpu", "none", "-o", "50%/net%", env=environment)
    assert infer(folder / "50%/net%", np.ones((1, 2))).tolist() == [[[2, 2, 2]]]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_compiler_that_is_killed_leaves_nothing(sent, model, folder):
    """It is killed while it waits for a ptxas that has begun its cubin."""
    ptxas, mark = model.with_name("ptxas"), model.with_name("begun")
    ptxas.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && { echo "release 12.9"; exit; }\n'
        f'echo part >"$4"; : >"{mark}"; exec sleep 100\n'
    )
    ptxas.chmod(0o755)
    with subprocess.Popen(
        [SNNCC, model, "--gpu", "sm_86", "--ptxas", ptxas, "-o", "net"],
        env=os.environ | {"TMPDIR": folder},
        start_new_session=True,
        preexec_fn=lambda: sent == signal.SIGKILL or signal.signal(sent, signal.SIG_DFL),
    ) as process:
        while not mark.exists():
            assert process.poll() is None, "it ended before ptxas had begun"
            time.sleep(0.002)
        os.killpg(process.pid, sent)
    assert process.returncode == -sent
    assert not list(folder.iterdir())
