"""--emit shared and --embed-weights, with the examples that use a library."""

import json
import shutil
import sys

import numpy as np
import pytest
from aarch64 import TRIPLE, emulated, needs_qemu
from cases import SHD_MODEL
from elf import assert_needs_only_glibc_2_17, exports_of
from gpu import BUILD, simulated
from gpu_networks import write_network
from handwritten import compile_beside, random_spikes
from libraries import EXAMPLES, HEADER, declared_in, python, write_library
from programs import ROOT, assert_same_bytes, infer, run, snncc

SPIKES = random_spikes((5, 30, 128))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(SHD_MODEL, tmp_path_factory.mktemp("library") / "libshd.so")


@pytest.fixture
def spikes(tmp_path):
    np.save(tmp_path / "spikes.npy", SPIKES)
    return tmp_path / "spikes.npy"


def test_comes_with_its_weights_and_its_headers(library):
    names = sorted(path.name for path in library.parent.iterdir())
    assert names == ["libshd.so", "libshd.so.snnw", "shd.h", "shd.pc", "shdConfig.cmake", "snncc.h"]
    assert "Library soname: [libshd.so]" in run("llvm-readelf", "--dynamic", library).stdout
    assert library.with_name("snncc.h").read_bytes() == HEADER.read_bytes()


def test_exports_just_what_the_header_declares(library):
    declared = declared_in(HEADER) | declared_in(library.with_name("shd.h"))
    assert "snncc_model_load" in declared
    assert exports_of(library) == declared
    assert_needs_only_glibc_2_17(library)
    # The loader is asked for none of them, so another library's cannot take their place.
    assert "snncc" not in run("llvm-readelf", "--relocations", library).stdout


@pytest.mark.parametrize("on_gpu", [False, True])
def test_the_ctypes_example(on_gpu, library, spikes, shd, tmp_path):
    trace = tmp_path / "trace.json"
    environment = simulated(sm=87, trace=trace) if on_gpu else None
    command = [sys.executable, EXAMPLES / "library_batch.py", library, spikes]
    printed = run(*command, *["prefer-cuda"] * on_gpu, env=environment)
    assert printed.stdout == run(shd, "run", spikes).stdout
    assert not on_gpu or json.loads(trace.read_text())["launches"]


@pytest.mark.parametrize("target", ["host", pytest.param("jetson-nano", marks=needs_qemu)])
def test_the_c_example(target, shd, tmp_path):
    write_library(SHD_MODEL, tmp_path / "libshd.so", "--target", target)
    compiler, example = "clang" if target == "host" else f"{TRIPLE}-gcc", tmp_path / "listen"
    options = [f"-I{tmp_path}", f"-L{tmp_path}", "-lshd", "-Wl,-rpath,$ORIGIN", "-o", example]
    run(compiler, EXAMPLES / "library_events.c", *options)

    # Three samples of a second, of which the second is silent.
    rng = np.random.default_rng(0)
    t = np.sort(rng.integers(0, 1_000_000, 12_000) + rng.choice([0, 2_000_000], 12_000))
    x = rng.integers(0, 350, 12_000) + 350 * (t > 1_000_000)
    raster = np.zeros((1, 768, 128), np.uint8)
    raster[0, t * 1000 // 3_906_250, x * 128 // 700] = 1
    np.save(tmp_path / "x.npy", raster.reshape(3, 256, 128))
    classes = run(shd, "run", tmp_path / "x.npy").stdout.split()
    assert len(set(classes)) == 3

    events = "".join(f"{time} {channel}\n" for time, channel in zip(t, x, strict=True))
    printed = run(*([example] if target == "host" else emulated(example)), input=events).stdout
    expected = [f"step {256 * (index + 1)}: class {best}" for index, best in enumerate(classes)]
    assert printed.splitlines() == expected


def test_two_models_of_one_name_in_one_process(library, spikes, shd, tmp_path):
    model = write_network(tmp_path, 128, 37, 7, recurrent=True)
    other = write_library(model, tmp_path / "other/libshd.so", "--embed-weights")
    assert not list(other.parent.glob("*.snnw"))
    script = """
libraries = [ctypes.CDLL(path, ctypes.RTLD_GLOBAL) for path in sys.argv[2:]]
models = [Model(path) for path in sys.argv[2:]]
print(json.dumps([model.sums(np.load(sys.argv[1])).tolist() for model in models * 2]))"""
    expected = [infer(each, SPIKES, "--readout", "sum") for each in (shd, compile_beside(model))]
    for sums, wanted in zip(python(script, spikes, library, other), expected * 2, strict=True):
        assert_same_bytes(np.float32(sums), wanted)


def test_finds_its_weights_through_a_link_and_after_a_change_of_folder(library, tmp_path):
    (tmp_path / "link.so").symlink_to(library)
    script = """
library, handle = ctypes.CDLL("./link.so"), ctypes.c_void_p()
os.chdir("/")
assert library.snncc_model_load(None, ctypes.byref(handle)) == 0
library.snncc_model_weights_path.restype = ctypes.c_char_p
print(json.dumps(library.snncc_model_weights_path(handle).decode()))"""
    assert python(script, cwd=tmp_path) == f"{library}.snnw"


def test_missing_weights_are_an_error_for_the_caller(library, spikes, tmp_path):
    alone = shutil.copy(library, tmp_path)
    failure = run(sys.executable, EXAMPLES / "library_batch.py", alone, spikes, status=1)
    assert f"RuntimeError: {alone}.snnw: error: the weight file is missing" in failure.stderr


def test_embedded_weights_yield_only_to_the_option(tmp_path):
    model = write_network(tmp_path, 128, 37, 7)
    program = compile_beside(model, "--embed-weights")
    assert not program.with_suffix(".snnw").exists()
    embedded = infer(program, SPIKES)

    np.savez(tmp_path / "net.npz", **{k: -v for k, v in np.load(tmp_path / "net.npz").items()})
    snncc(model, "--emit", "weights", "-o", tmp_path / "new.snnw")
    assert_same_bytes(infer(program, SPIKES), embedded)
    assert (infer(program, SPIKES, "--weights", tmp_path / "new.snnw") != embedded).any()


def test_two_sessions_on_two_threads_are_clean_under_thread_sanitizer(tmp_path):
    code, program = tmp_path / "shd.ll", tmp_path / "threads"
    snncc(SHD_MODEL, "--emit", "llvm", "--embed-weights", "--gpu", "none", "-o", code)
    run("opt", "-passes=forceattrs", "-force-attribute=sanitize_thread", "-S", code, "-o", code)
    archives = [BUILD / f"runtime/libsnncc-{part}.a" for part in ("runtime-tsan", "io")]
    sources = [ROOT / "tests/e2e/deployment/threads.c", f"-I{HEADER.parent}", code, *archives]
    libraries = ["-lstdc++", "-lz", "-fuse-ld=lld", "-Wno-override-module"]
    run("clang", "-fsanitize=thread", *sources, *libraries, "-o", program)
    assert not run(program).stderr
    # The sanitizer does see into the runtime.
    assert "data race" in run(program, "share", status=66).stderr
