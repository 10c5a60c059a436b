"""Fixtures for the end-to-end tests, which need a built snncc."""

import fcntl
import hashlib
import os
from pathlib import Path

import pytest
from cases import SHD_MODEL
from importing import Workbench
from programs import SNNCC, run

# Hides real GPUs, so that `--device auto` is the CPU on every machine. The simulator ignores it.
os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """`compiled(model, *options)` is the path of a program, which a test must not change.

    All of xdist's workers share the programs, so each model is compiled once.
    """
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def compile_once(model, *options):
        key = hashlib.sha256(repr((str(model), options)).encode()).hexdigest()[:12]
        program = folder / f"{Path(model).stem}-{key}"
        with program.with_name(f"{key}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                run(SNNCC, model, "-o", program, *options)
        return program

    return compile_once


@pytest.fixture(scope="session")
def shd(compiled):
    """The program of models/shd.mlir."""
    return compiled(SHD_MODEL)


@pytest.fixture
def workbench(tmp_path):
    return Workbench(tmp_path)
