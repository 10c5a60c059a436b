"""Runs AArch64 programs in the emulator that SNNCC_QEMU names, on glibc 2.17."""

import os
import shutil
from pathlib import Path

import pytest
from programs import output_of

QEMU = os.environ.get("SNNCC_QEMU", "")
TRIPLE = "aarch64-conda-linux-gnu"

needs_qemu = pytest.mark.skipif(
    not QEMU, reason="SNNCC_QEMU does not name qemu-aarch64; ./dev test sets it"
)


def emulated(program, cpu="cortex-a57"):
    """The start of a command. The default CPU has nothing beyond ARMv8.0."""
    sysroot = Path(shutil.which(f"{TRIPLE}-gcc")).parents[1] / TRIPLE / "sysroot"
    return [QEMU, "-cpu", cpu, "-L", sysroot, program]


def infer_emulated(program, inputs, *options, cpu="cortex-a57"):
    return output_of([*emulated(program, cpu), "run"], inputs, options)
