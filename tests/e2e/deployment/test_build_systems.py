"""Programs find a library through CMake and pkg-config, wherever its folder has been moved."""

import os
import shlex
import shutil

import pytest
from elf import LIBC, needed_by
from handwritten import compile_beside, normal, random_spikes, write_linear
from libraries import CLASSIFY, assert_scores_like, write_library
from programs import run, snncc

PKG_CONFIG = os.environ.get("SNNCC_PKG_CONFIG") or shutil.which("pkg-config")
SAMPLE = random_spikes((30, 16))

needs_pkg_config = pytest.mark.skipif(
    not PKG_CONFIG, reason="SNNCC_PKG_CONFIG does not name pkg-config; ./dev test sets it"
)
each_name = pytest.mark.parametrize(
    ("file", "name"),
    [
        ("libnet.a", "net"),
        ("libnet.so", "net"),
        ("my-net.v2.a", "my-net.v2"),
        ("libmy net.so.1", "my_net"),
    ],
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_linear(tmp_path_factory.mktemp("model"), "spikes", normal(16, 5))


@pytest.fixture(scope="module")
def program(model):
    return compile_beside(model)


@pytest.fixture
def moved(file, model, tmp_path):
    """The folder of the library `file`, which was written under another name."""
    kind = "static" if file.endswith(".a") else "shared"
    (tmp_path / "first").mkdir()
    snncc(model, "--emit", kind, "--gpu", "none", "-o", tmp_path / "first" / file)
    return (tmp_path / "first").rename(tmp_path / "moved here")


def built_with_pkg_config(folder, name, output):
    environment = os.environ | {"PKG_CONFIG_PATH": str(folder)}
    flags = shlex.split(run(PKG_CONFIG, "--cflags", "--libs", name, env=environment).stdout)
    run("clang", CLASSIFY, *flags, "-o", output)
    return output


@each_name
def test_the_cmake_example(name, moved, program, tmp_path):
    source, build = shutil.copytree(CLASSIFY.parent, tmp_path / "source"), tmp_path / "build"
    text = (source / "CMakeLists.txt").read_text().replace("net::net", f"{name}::{name}")
    # A project may look for a package more than once.
    text = text.replace("find_package(net REQUIRED)", f"find_package({name} REQUIRED)\n" * 2)
    (source / "CMakeLists.txt").write_text(text)
    settings = [f"-DCMAKE_PREFIX_PATH={moved}", "-DCMAKE_C_COMPILER=clang"]
    run("cmake", "-S", source, "-B", build, "-GNinja", *settings)
    run("cmake", "--build", build)
    assert_scores_like(program, SAMPLE, build / "classify")


@needs_pkg_config
@each_name
def test_pkg_config(name, moved, program, tmp_path):
    assert_scores_like(program, SAMPLE, built_with_pkg_config(moved, name, tmp_path / "classify"))


@pytest.mark.parametrize("file", ["lib${HOME}.a", "libnet;x.a", 'libnet".a', "libnet\nLibs: x.a"])
def test_a_name_that_the_tools_would_misread_gets_no_package(file, model, tmp_path):
    options = ["--emit", "static", "--gpu", "none", "--prefix", "net", "-o", tmp_path / file]
    assert "no files for CMake and pkg-config" in snncc(model, *options).stderr
    assert {path.name for path in tmp_path.iterdir()} == {file, "net.h", "snncc.h"}


@needs_pkg_config
def test_the_package_describes_the_library_that_was_written_last(model, tmp_path):
    write_library(model, tmp_path / "libnet.so", gpus="none")
    write_library(model, tmp_path / "libnet.a", gpus="none")
    assert "libnet.a" in (tmp_path / "netConfig.cmake").read_text()
    assert needed_by(built_with_pkg_config(tmp_path, "net", tmp_path / "classify")) <= LIBC
