"""A full disk, or a kill part way through, leaves older files as they were, and no others."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD
from cuda_tools import PTXAS, needs_cuda_tools
from handwritten import write_linear
from programs import SNNCC, infer, refusal, run, snncc

INPUT = SPYX_SHD / "input.npy"


@contextlib.contextmanager
def older_files(tmp_path, *names):
    """Gives a folder that must end as it began."""
    folder = tmp_path / "outputs"
    folder.mkdir()
    for name in names:
        (folder / name).write_text("older")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == dict.fromkeys(
        names, "older"
    )


def refused_when_full(*command, room, naming, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    refusal(*command, naming=naming, preexec_fn=limit, **options)


def kill_while_writing(command, folder, files, **options):
    """Waits until so many files in the folder are open, and one of them holds something."""

    def sizes():
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                if link.readlink().parent == folder:
                    yield link.stat().st_size

    with subprocess.Popen([str(word) for word in command], **options) as process:
        while len(found := list(sizes())) < files or not any(found):
            assert process.poll() is None, "it ended before it was seen writing"
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL


@pytest.mark.parametrize("fits", ["nothing", "the weights"])
def test_compiler_on_a_full_disk(shd, fits, tmp_path):
    weights = Path(f"{shd}.snnw").stat().st_size
    room, cause = (100, "net.snnw") if fits == "nothing" else (weights + 50_000, "too large")
    with older_files(tmp_path, "net", "net.snnw") as folder:
        command = SNNCC, SHD_MODEL, "--gpu", "none", "-o", folder / "net"
        refused_when_full(*command, room=room, naming=[cause])


@needs_cuda_tools
def test_ptxas_on_a_full_disk(tmp_path):
    """It exits with 0, and leaves a part of the cubin."""
    model = write_linear(tmp_path, "spikes", np.ones((2, 1)))
    command = [SNNCC, model, "--gpu", "sm_80", "--ptxas", PTXAS, "--emit", "cubin", "-o"]
    run(*command, tmp_path / "whole")
    room = (tmp_path / "whole").stat().st_size - 8
    with older_files(tmp_path, "net.cubin") as folder:
        refused_when_full(*command, folder / "net.cubin", room=room, naming=["no whole cubin"])


def test_compiler_that_is_killed(tmp_path):
    with older_files(tmp_path, "net", "net.snnw") as folder:
        command = SNNCC, SHD_MODEL, "--gpu", "none", "-o", folder / "net"
        kill_while_writing(command, folder, files=2)


SIGNAL_AFTER_WEIGHTS = """
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int rename(const char *from, const char *to) {
  return renameat(AT_FDCWD, from, AT_FDCWD, to) || (strstr(to, ".snnw") && kill(getpid(), SIGNAL));
}
"""


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_signal_between_the_compilers_renames(sent, tmp_path):
    program, shim, inputs = tmp_path / "net", tmp_path / "shim.so", tmp_path / "x.npy"
    build = "clang", "-xc", "-", "-shared", "-fPIC", f"-DSIGNAL={sent.value}", "-o", shim
    run(*build, input=SIGNAL_AFTER_WEIGHTS)
    np.save(inputs, [[1, 1]])
    options = "--gpu", "none", "-o", program
    snncc(write_linear(tmp_path, "spikes", np.ones((2, 1))), *options)
    wider = write_linear(tmp_path, "spikes", np.ones((2, 3)))
    run(SNNCC, wider, *options, env=os.environ | {"LD_PRELOAD": shim}, status=-sent)
    if sent == signal.SIGKILL:
        refusal(program, "run", inputs, naming=["net.snnw", "another model"])
    else:
        assert infer(program, inputs).tolist() == [[[2, 2, 2]]]


@pytest.mark.parametrize(
    "words", [("run", INPUT, "-o"), ("stream", INPUT, "--samples", "0:1", "--save-state")]
)
def test_program_on_a_full_disk(shd, words, tmp_path):
    with older_files(tmp_path, "out.npy") as folder:
        output = folder / "out.npy"
        options = ["--window", 10**6] if words[0] == "stream" else []
        refused_when_full(shd, *words, output, *options, room=200, naming=[output])


def test_program_that_is_killed(shd, tmp_path):
    silence = tmp_path / "silence.npz"
    np.savez(silence, t=[0], x=[0])
    with older_files(tmp_path, "out.npy") as folder:
        command = shd, "run", silence, "--binning", "steps=20000000", "-o", folder / "out.npy"
        kill_while_writing(command, folder, files=1)


@pytest.mark.parametrize("command", ["run", "reference"])
def test_input_that_shrinks(shd, command, tmp_path):
    """Opening a named pipe for the output holds the command up once it has mapped its input."""
    inputs, pipe = tmp_path / "x.npy", tmp_path / "pipe"
    np.save(inputs, np.zeros((4, 256, 128), np.uint8))
    os.mkfifo(pipe)
    words = [shd, "run"] if command == "run" else [SNNCC, "reference", SHD_MODEL]
    with subprocess.Popen([*words, inputs, "-o", pipe], stderr=subprocess.PIPE) as process:
        while str(inputs) not in Path(f"/proc/{process.pid}/maps").read_text():
            assert process.poll() is None, "it ended before it was seen reading"
            time.sleep(0.002)
        os.truncate(inputs, 4096)
        assert not pipe.read_bytes()
        assert f"{inputs}: error: the file was cut short" in process.stderr.read().decode()
    assert process.returncode == 2
