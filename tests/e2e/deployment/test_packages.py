"""The tarball, the .deb and an installation work without the checkout and its environment."""

import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from aarch64 import QEMU, infer_emulated
from cases import Case
from elf import machine_of, newest_glibc_of
from gpu import BUILD
from handwritten import random_spikes
from programs import ROOT, assert_same_bytes, infer, run

ENVIRONMENT = Path(sys.prefix)
UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]


def pack(folder, generator):
    """As ./dev package does, but for the compression."""
    options = ["-G", generator, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none", "-B", folder]
    run("cpack", "--config", BUILD / "CPackConfig.cmake", *options)
    return next(folder.glob("snncc*"))


def untar(archive, folder):
    with tarfile.open(archive) as tar:
        assert {(member.uid, member.gid) for member in tar} == {(0, 0)}
        tar.extractall(folder, filter="data")


@pytest.fixture(scope="module", params=["tarball", "deb", "install"])
def prefix(request, tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "tarball":
        untar(pack(folder, "TAR"), folder / "files")
    elif request.param == "deb":
        run("llvm-ar", "x", pack(folder, "DEB"), cwd=folder)
        untar(folder / "data.tar", folder / "files")
    else:
        run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "files/prefix")
    [top] = (folder / "files").iterdir()
    yield top.rename(folder / "some where")
    shutil.rmtree(folder)


def test_takes_only_glibc_2_17_from_the_system(prefix):
    """Whatever LD_LIBRARY_PATH offers."""
    variables = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": str(ENVIRONMENT / "lib")}
    loaded = run(prefix / "bin/snncc", env=variables).stdout
    assert f"{prefix}/bin/../lib/snncc/bundled/libhdf5" in loaded
    assert str(ENVIRONMENT) not in loaded
    assert "not found" not in loaded
    for path in [prefix / "bin/snncc", *(prefix / "lib/snncc/bundled").iterdir()]:
        assert newest_glibc_of(path) <= 17, path


def test_has_the_licences(prefix):
    folder = prefix / "share/doc/snncc"
    assert (folder / "copyright").read_bytes() == (ROOT / "LICENSE").read_bytes()
    index = (folder / "licences/README").read_text()
    for package in (
        *("llvmdev", "hdf5", "openssl", "zlib", "sysroot_linux-aarch64", "libstdcxx"),
        *("lz4-c-static", "zstd-static"),
    ):
        assert f"\n{package} " in index
        assert list((folder / "licences" / package).iterdir())


def test_compiles_with_the_checkout_and_the_environment_hidden(prefix, shd, tmp_path):
    hiding = [*UNSHARE, "mount", "-t", "tmpfs", "none", ROOT]
    if not shutil.which("unshare") or subprocess.run(hiding, check=False).returncode:
        pytest.skip("this machine allows no mount namespace")
    case = Case("snntorch_recurrent")
    shutil.copy(case.model, tmp_path)
    shutil.copy(case.folder / "case.json", tmp_path)
    (tmp_path / "link").symlink_to(prefix / "bin/snncc")
    model = shlex.quote(f"{prefix}/share/snncc/models/shd.mlir")
    script = f"""
        mount -t tmpfs none "$1"; mount -t tmpfs none "$2"
        for target in host jetson-orin; do
          ./link {model} --target $target -o shd-$target --gpu sm_87
          ./link model.nir --semantics case.json --input real --target $target -o nir-$target
        done"""
    hidden = [ROOT, ENVIRONMENT]
    run(*UNSHARE, "sh", "-ec", script, "-", *hidden, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"})

    spikes = random_spikes((2, 20, 128))
    assert_same_bytes(infer(tmp_path / "shd-host", spikes), infer(shd, spikes))
    case.check(infer(tmp_path / "nir-host", case.input))
    for name, inputs in (("shd", spikes), ("nir", np.load(case.input)[:2])):
        program = tmp_path / f"{name}-jetson-orin"
        assert machine_of(program) == "AArch64"
        if QEMU:
            expected = infer(tmp_path / f"{name}-host", inputs)
            assert_same_bytes(infer_emulated(program, inputs), expected)
