"""Builds models as libraries, and the programs that use them."""

import json
import sys

from programs import ROOT, run, snncc

EXAMPLES = ROOT / "examples"
HEADER = ROOT / "runtime/include/snncc.h"


def write_library(model, path, *options, gpus="sm_87"):
    path.parent.mkdir(exist_ok=True)
    snncc(model, "--emit", "shared", "--gpu", gpus, "-o", path, *options)
    return path


def declared_in(header):
    declarations = header.read_text().split("\nSNNCC_API ")[1:]
    return {text.partition("(")[0].split()[-1].lstrip("*") for text in declarations}


def build_c(source, output, *libraries, options=()):
    """Compiles C text, and links it with libraries whose headers lie beside them."""
    folders = [f"-I{path.parent}" for path in libraries]
    folders += [f"-Wl,-rpath,{path.parent}" for path in libraries]
    linking = ["-Wl,--no-as-needed", *libraries, *options, "-ldl", "-o", output]
    run("clang", "-std=gnu99", "-Werror", *folders, *linking, "-xc", "-", input=source)
    return output


def python(script, *arguments, **options):
    """Runs a script that has the example's `Model`, and returns the JSON that it prints."""
    start = f"import ctypes, json, os, sys; sys.path.insert(0, '{EXAMPLES}')\n"
    start += "import numpy as np; from library_batch import Model\n"
    return json.loads(run(sys.executable, "-c", start + script, *arguments, **options).stdout)
