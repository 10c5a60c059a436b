"""--emit static: any C compiler links the library, and it clashes with nothing."""

import json
import os
import shutil

import numpy as np
import pytest
from aarch64 import TRIPLE, emulated, needs_qemu
from cases import SHD_MODEL
from elf import LIBC, needed_by
from gpu import simulated
from handwritten import compile_beside, random_spikes, write_linear, write_model
from libraries import CLASSIFY, HEADER, assert_scores_like, build_c, declared_in, write_library
from programs import ROOT, SNNCC, refusal, run
from two_models import BOTH, EAR, EYE, HELPERS, PLUGIN, write_both

SAMPLE = random_spikes((30, 128))
# The system's compiler has a recent glibc. The build environment's have 2.17, which is in parts.
SYSTEM = {"PATH": os.defpath}
OLD_GLIBC = ["-lpthread", "-ldl"]

needs_system_cc = pytest.mark.skipif(
    not shutil.which("cc", path=os.defpath), reason="the system has no C compiler"
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return write_library(SHD_MODEL, tmp_path_factory.mktemp("static") / "libshd.a")


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return write_both(tmp_path_factory, ".a")


@pytest.fixture(scope="module")
def shared_eye(both, tmp_path_factory):
    path = tmp_path_factory.mktemp("shared") / "libeye.so"
    return write_library(both[1].with_name("net.mlir"), path, gpus="none")


def symbols_of(library, *options):
    return set(run("llvm-nm", "-j", *options, library).stdout.split())


def test_comes_with_its_headers_and_packages_but_no_weight_file(library):
    names = sorted(path.name for path in library.parent.iterdir())
    assert names == ["libshd.a", "shd.h", "shd.pc", "shdConfig.cmake", "snncc.h"]
    assert not os.access(library, os.X_OK)


def test_defines_just_what_the_headers_declare(library):
    declared = declared_in(HEADER) | declared_in(library.with_name("shd.h"))
    assert symbols_of(library, "--defined-only", "--extern-only") - {"shd.o:"} == declared


def test_holds_no_reader_of_files(library):
    symbols = symbols_of(library)
    assert "crc32_z" in symbols
    assert not {name for name in symbols if name.startswith(("ZSTD", "LZ4", "inflate"))}


def test_is_the_same_each_time(library, tmp_path):
    again = write_library(SHD_MODEL, tmp_path / "libshd.a", "--embed-weights")
    assert again.read_bytes() == library.read_bytes()


@pytest.mark.parametrize(
    "compiler",
    [
        "clang -fuse-ld=lld -pie",
        "clang -fuse-ld=lld -no-pie -fno-pie -Wl,--gc-sections",
        "x86_64-conda-linux-gnu-gcc -Wl,--gc-sections",
    ],
)
def test_links_for_glibc_2_17(compiler, library, shd, tmp_path):
    program = tmp_path / "classify"
    sources = [CLASSIFY, f"-I{library.parent}", library]
    run(*compiler.split(), *sources, *OLD_GLIBC, "-Wl,--fatal-warnings", "-o", program)
    assert_scores_like(shd, SAMPLE, program)
    assert needed_by(program) <= LIBC


@needs_system_cc
@pytest.mark.parametrize("option", ["-pie", "-no-pie", "-static", "-static-pie"])
def test_the_systems_compiler_links_it_with_no_other_library(option, library, shd, tmp_path):
    if tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split("."))) < (2, 34):
        pytest.skip("this glibc needs -lpthread and -ldl")
    if "static" in option and "/" not in run("cc", "-print-file-name=libc.a", env=SYSTEM).stdout:
        pytest.skip("the system has no static C library")
    program = tmp_path / "classify"
    run("cc", option, CLASSIFY, f"-I{library.parent}", library, "-o", program, env=SYSTEM)
    assert_scores_like(shd, SAMPLE, program)
    assert needed_by(program) <= LIBC
    # An error is an exception inside the library, which must find its unwind tables.
    assert "0 or 1" in refusal(program, input="x" * 128)


def test_rounds_as_libm_does(tmp_path):
    """Without SSE4.1, floor and ceil are calls, and a static library has its own."""
    body = """%y = snn.cell "round" (%v = %x : <2x16 x f32>) params(%up = %ups : tensor<2x1xf32>)
        -> <2x16 x f32> {
      %zero = arith.constant 0.0 : f32
      %is_up = arith.cmpf ogt, %up, %zero : f32
      %floor = math.floor %v : f32
      %ceil = math.ceil %v : f32
      %whole = arith.select %is_up, %ceil, %floor : f32
      snn.next %whole : f32
    }"""
    model = write_model(tmp_path, "2x16 x f32", "2x16 x f32", body, ups=[[0], [1]])
    library = write_library(model, tmp_path / "libnet.a", gpus="none")
    source = CLASSIFY.read_text().replace('device = "cpu"', 'isa = "baseline"')
    values = np.float32([0, 1e-30, 0.5, 1, 1.5, 2**23 - 0.5, 2**23 + 1, 3e38])
    sample = np.tile([*values, *-values], (1, 2, 1))
    program = build_c(source, tmp_path / "classify", library)
    assert_scores_like(compile_beside(model), sample, program)


def test_runs_on_a_gpu(library, shd, tmp_path):
    source = CLASSIFY.read_text().replace('"cpu"', '"cuda"')
    program = build_c(source, tmp_path / "classify", library)
    trace = tmp_path / "trace.json"
    assert_scores_like(shd, SAMPLE, program, env=simulated(sm=87, trace=trace))
    assert json.loads(trace.read_text())["launches"]


@pytest.mark.parametrize("options", [[], ["-static-libstdc++", "-static-libgcc"]])
def test_a_program_keeps_its_own_libstdcxx_and_zlib(options, both, tmp_path):
    """It also calls the library before `main`. Weights would fail their check with this crc32."""
    source = f"""{HELPERS}
    #include <stdexcept>
    extern "C" unsigned long crc32() {{ return 0; }}
    extern "C" unsigned long crc32_z() {{ return 0; }}
    struct Early {{ Early() {{ sums(snncc_model_load); }} }} early;
    int main() {{
      try {{
        report(snncc_describe(nullptr));
        throw std::runtime_error("mine");
      }} catch (const std::exception &error) {{
        puts(error.what());
      }}
    }}"""
    linking = ["-xnone", both[0], *OLD_GLIBC, *options, "-o", tmp_path / "main"]
    run("clang++", f"-I{both[0].parent}", "-xc++", "-", *linking, input=source)
    misuse = "1 snncc_describe: error: a required argument is NULL"
    assert run(tmp_path / "main").stdout.splitlines() == [EAR, misuse, "mine"]


SEVERAL = f"""{BOTH}int main(void) {{
  const snncc_model_options ear = {{sizeof(ear), "ear.absent"}};
  const snncc_model_options eye = {{sizeof(eye), "eye.absent"}};
  snncc_model *model;
  sums(ear_model_load);
  sums(eye_model_load);
  report(ear_model_load(&ear, &model));
  report(eye_model_load(&eye, &model));
  sums(snncc_model_load);
}}"""


def assert_tells_them_apart(printed):
    ear, eye, *errors = (line for line in printed.splitlines() if "note: " not in line)
    assert [ear, eye] == [EAR, EYE]
    subjects = [error.partition(":")[0] for error in errors]
    assert subjects == ["2 ear.absent", "2 eye.absent", "1 snncc_model_load"]
    assert "several models" in errors[-1]


@pytest.mark.parametrize("linker", ["lld", "bfd"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("eye", ["static", "shared"])
def test_two_models_in_one_program(eye, order, linker, both, shared_eye, tmp_path):
    libraries = [both[0], both[1] if eye == "static" else shared_eye][::order]
    main = build_c(SEVERAL, tmp_path / "main", *libraries, options=[f"-fuse-ld={linker}"])
    assert_tells_them_apart(run(main).stdout)


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_shared_libraries_that_each_take_one_in(linker, both, tmp_path):
    plugins = [
        build_c(
            f"{HELPERS}void {name}(void) {{ sums(snncc_model_load); }}",
            tmp_path / f"{name}.so",
            library,
            options=[*PLUGIN, "-Wl,-zdefs,-ztext", f"-fuse-ld={linker}"],
        )
        for name, library in zip(["hear", "see"], both, strict=True)
    ]
    source = "void hear(void), see(void); int main(void) { hear(), see(); }"
    assert run(build_c(source, tmp_path / "main", *plugins)).stdout.splitlines() == [EAR, EYE]


def test_unloading_such_a_library_leaks_nothing(both, tmp_path):
    options = [*PLUGIN, "-Wl,--undefined=snncc_model_load"]
    plugin = build_c("", tmp_path / "plugin.so", both[0], options=options)
    source = (ROOT / "tests/e2e/deployment/reload.c").read_text()
    reload = build_c(source, tmp_path / "reload", options=[f"-I{HEADER.parent}"])
    rounds = run(reload, plugin, "cpu", 6).stdout.splitlines()
    assert rounds[2:] == [rounds[2]] * 4


def test_a_failure_leaves_the_older_files(tmp_path):
    model = write_linear(tmp_path, "spikes", np.ones((2, 1)))
    folder = write_library(model, tmp_path / "out/libnet.a", gpus="none").parent
    before = {path: path.read_bytes() for path in folder.iterdir()}
    command = [SNNCC, model, "--emit", "static", "-o", folder / "libnet.a"]
    refusal(*command, "--probe", "absent", naming=["absent"])
    refusal(*command, "--train", naming=["--train"])
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@needs_qemu
def test_on_aarch64(shd, tmp_path):
    library = write_library(SHD_MODEL, tmp_path / "libshd.a", "--target", "jetson-nano")
    program = tmp_path / "classify"
    run(f"{TRIPLE}-gcc", CLASSIFY, f"-I{tmp_path}", library, *OLD_GLIBC, "-o", program)
    assert_scores_like(shd, SAMPLE, *emulated(program))


@needs_qemu
def test_two_models_on_aarch64(tmp_path_factory, tmp_path):
    libraries = write_both(tmp_path_factory, ".a", "--target", "aarch64")
    folders = [f"-I{path.parent}" for path in libraries]
    linking = ["-xnone", *libraries, *OLD_GLIBC, "-o", tmp_path / "main"]
    run(f"{TRIPLE}-gcc", *folders, "-xc", "-", *linking, input=SEVERAL)
    assert_tells_them_apart(run(*emulated(tmp_path / "main")).stdout)
