"""The wheel works on its own, once pip has installed it."""

import os
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import integrator
import numpy as np
from elf import newest_glibc_of
from gpu import BUILD
from integrator import draw, expect
from programs import ROOT, assert_same_bytes, infer, run

USE = """
import numpy, snncc
assert "site-packages" in snncc.__file__
numpy.save("y.npy", snncc.load("integrator.mlir")(numpy.load("x.npy")))
"""


def pack(folder):
    """As ./dev wheel does, but from the build that is being tested."""
    installation = folder / "installation"
    run("cmake", "--install", BUILD, "--strip", "--prefix", installation)
    variables = os.environ | {"SNNCC_INSTALLATION": str(installation)}
    run(
        os.environ["SNNCC_HATCHLING"], "build", "-t", "wheel", "-d", folder, cwd=ROOT, env=variables
    )
    shutil.rmtree(installation)
    return next(folder.glob("*.whl"))


def install(wheel, folder):
    """Makes an environment that has the wheel and NumPy, and no framework."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", "--no-index", "--no-deps", wheel)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "numpy").symlink_to(Path(np.__file__).parent)
    return packages / "snncc"


def test_wheel(tmp_path):
    wheel = pack(tmp_path)
    assert wheel.name.endswith("-py3-none-manylinux_2_17_x86_64.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "snncc/py.typed" in names
    assert "snncc/toolchain/share/doc/snncc/licences/README" in names

    toolchain = install(wheel, tmp_path / "an environment") / "toolchain"
    for path in [toolchain / "bin/snncc", *toolchain.glob("lib/snncc/bundled/*")]:
        assert newest_glibc_of(path) <= 17, path

    integrator.write(tmp_path)
    np.save(tmp_path / "x.npy", draw())
    variables = {"PATH": f"{tmp_path}/an environment/bin", "HOME": str(tmp_path)}
    alone = {"cwd": tmp_path, "env": variables}
    run("python", "-c", USE, **alone)
    assert_same_bytes(np.load(tmp_path / "y.npy"), expect(draw()))
    run("snncc", "integrator.mlir", "--gpu", "none", "-o", "net", **alone)
    assert_same_bytes(infer(tmp_path / "net", draw()), expect(draw()))
    assert "missing.nir" in run("snncc", "missing.nir", "-o", "net", status=2, **alone).stderr
    assert wheel.name.split("-")[1] in run("snncc", "--version", **alone).stdout
    shutil.rmtree(tmp_path)
