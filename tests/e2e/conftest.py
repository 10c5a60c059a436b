"""Fixtures for the end-to-end tests, which need a built snncc."""

import fcntl
import hashlib
import os
from pathlib import Path

import ear
import pytest
import two_layers
from cases import SHD_MODEL
from devices import Net
from events import save_archive
from handwritten import compile_beside
from importing import Workbench
from programs import infer, snncc

# Hides real GPUs, so that `--device auto` is the CPU on every machine. The simulator ignores it.
os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """`compiled(model, *options)` is the path of a program, which a test must not change.

    All of xdist's workers share the programs, so each model is compiled once. GPU code takes time,
    so there is none unless `options` has --gpu, or `default_gpus` is set.
    """
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def compile_once(model, *options, default_gpus=False):
        if "--gpu" not in options and not default_gpus:
            options = (*options, "--gpu", "none")
        key = hashlib.sha256(repr((str(model), options)).encode()).hexdigest()[:12]
        program = folder / f"{Path(model).stem}-{key}"
        with program.with_name(f"{key}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                snncc(model, "-o", program, *options)
        return program

    return compile_once


@pytest.fixture(scope="session")
def shd(compiled):
    """The program of models/shd.mlir, with the PTX of every default GPU."""
    return compiled(SHD_MODEL, default_gpus=True)


@pytest.fixture(scope="session")
def listener(tmp_path_factory):
    """The program of ear.py, with its binning and with code for a simulated GPU."""
    model = ear.write(tmp_path_factory.mktemp("ear"))
    return compile_beside(model, "--binning", ear.BINNING, gpus="sm_86")


@pytest.fixture(scope="session")
def heard(listener):
    """The readouts that `run` gives for its samples."""
    save_archive(listener.with_name("samples.npz"), ear.SAMPLES, "tx")
    readouts = infer(listener, listener.with_name("samples.npz"), "--readout", "sum")
    assert readouts.argmax(axis=1).tolist() == ear.LABELS
    return readouts


@pytest.fixture
def workbench(tmp_path):
    return Workbench(tmp_path)


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """The program of two_layers.py."""
    return compile_beside(two_layers.write(tmp_path_factory.mktemp("plain")))


@pytest.fixture(scope="session")
def probed(tmp_path_factory):
    """The same, with a probe on each layer."""
    model = two_layers.write(tmp_path_factory.mktemp("probed"))
    return compile_beside(model, "--probe", two_layers.PROBES)


@pytest.fixture
def files(tmp_path):
    """`files(expected)` saves the operands of `compare`, and returns the two paths."""

    def save(expected, inputs=two_layers.INPUT):
        return two_layers.saved(tmp_path / "x", inputs), two_layers.saved(tmp_path / "y", expected)

    return save


@pytest.fixture(scope="session")
def net(tmp_path_factory):
    """A layer with code for an older and a newer GPU, to run on the simulator."""
    built = Net.build(tmp_path_factory.mktemp("net"), "--gpu", "sm_61,sm_86")
    assert built.expected.any()
    return built
