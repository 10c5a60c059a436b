"""Builds models as libraries, and the programs that use them."""

import json
import sys
import tempfile

import numpy as np
from programs import ROOT, assert_same_bytes, infer, run, snncc

EXAMPLES = ROOT / "examples"
CLASSIFY = EXAMPLES / "cmake/classify.c"
HEADER = ROOT / "runtime/include/snncc.h"


def write_library(model, path, *options, gpus="sm_87"):
    """The library is static if its name ends in .a."""
    path.parent.mkdir(exist_ok=True)
    kind = "static" if path.suffix == ".a" else "shared"
    snncc(model, "--emit", kind, "--gpu", gpus, "-o", path, *options)
    return path


def declared_in(header):
    declarations = header.read_text().split("\nSNNCC_API ")[1:]
    return {text.partition("(")[0].split()[-1].lstrip("*") for text in declarations}


def build_c(source, output, *libraries, options=()):
    """Compiles C text, and links it with libraries whose headers lie beside them."""
    folders = [f"-I{path.parent}" for path in libraries]
    folders += [f"-Wl,-rpath,{path.parent}" for path in libraries]
    linking = ["-Wl,--no-as-needed", *libraries, *options, "-lpthread", "-ldl", "-o", output]
    with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
        print(source, file=file, flush=True)
        run("clang", "-std=gnu99", "-Werror", *folders, file.name, *linking)
    return output


def python(script, *arguments, **options):
    """Runs a script that has the example's `Model`, and returns the JSON that it prints."""
    start = f"import ctypes, json, os, sys; sys.path.insert(0, '{EXAMPLES}')\n"
    start += "import numpy as np; from library_batch import Model\n"
    return json.loads(run(sys.executable, "-c", start + script, *arguments, **options).stdout)


def assert_scores_like(program, inputs, *command, **options):
    """Checks that `command`, a build of CLASSIFY, gives the program's bits for one sample."""
    with tempfile.TemporaryFile() as sample:
        inputs.tofile(sample)
        sample.seek(0)
        scores = np.float32(run(*command, stdin=sample, **options).stdout.split())
    assert scores.any()
    assert_same_bytes(scores, infer(program, inputs[None], "--readout", "sum").ravel())
