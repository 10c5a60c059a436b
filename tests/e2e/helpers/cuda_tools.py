"""NVIDIA's ptxas and nvdisasm, from the folder that SNNCC_CUDA_TOOLS names."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from programs import run, snncc

FOLDER = os.environ.get("SNNCC_CUDA_TOOLS", "")
PTXAS = Path(FOLDER) / "ptxas"
NVDISASM = Path(FOLDER) / "nvdisasm"

needs_cuda_tools = pytest.mark.skipif(
    not FOLDER, reason="SNNCC_CUDA_TOOLS does not name a folder with ptxas; ./dev test sets it"
)


@dataclass
class Assembly:
    """What ptxas reports, for each kernel by name."""

    registers: dict
    spilled_bytes: dict  # Of stack, spill stores and spill loads together.


def assemble(folder, sm, model, *options):
    ptx = folder / "code.ptx"
    snncc(model, *options, "--emit", "ptx", "--gpu", f"sm_{sm}", "-o", ptx)
    log = run(PTXAS, "-v", "--gpu-name", f"sm_{sm}", ptx, "-o", folder / "code.cubin").stderr
    kernels = re.findall(
        r"properties for (\w+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores, "
        r"(\d+) bytes spill loads\s.*Used (\d+) registers",
        log,
    )
    assert len(kernels) == ptx.read_text().count(".entry ") > 0, log
    return Assembly(
        {name: int(registers) for name, *_, registers in kernels},
        {name: sum(map(int, spills)) for name, *spills, _ in kernels},
    )


def machine_code(folder, sm, model, *options):
    """The disassembly of `--emit cubin`."""
    cubin = folder / "code.cubin"
    snncc(model, *options, "--emit", "cubin", "--gpu", f"sm_{sm}", "--ptxas", PTXAS, "-o", cubin)
    return run(NVDISASM, cubin).stdout
