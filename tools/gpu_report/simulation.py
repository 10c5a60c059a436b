"""What one batch costs on the simulated driver."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.network import Counts
from bench.programs import call

from .assembly import TARGET


@dataclass(frozen=True)
class KernelCost:
    threads_per_block: int
    shared_bytes: int
    launches: int
    instructions: int
    global_bytes_read: int
    global_bytes_written: int


@dataclass(frozen=True)
class BatchCost:
    kernels: dict[str, KernelCost]
    bytes_to_device: int
    bytes_from_device: int


def trace(program: Path, x: Counts, batch: int, simulator: Path) -> Any:
    inputs, file = program.with_name("batches.npy"), program.with_name("trace.json")
    np.save(inputs, x)
    settings = [f"GPUSIM_SM={TARGET.removeprefix('sm_')}", f"GPUSIM_TRACE={file}"]
    options = ["--device", "cuda", "--batch", batch, "--chunk", x.shape[1]]
    call("env", f"LD_LIBRARY_PATH={simulator}", *settings, program, "run", inputs, *options)
    return json.loads(file.read_text())


def simulate(program: Path, x: Counts, simulator: Path) -> BatchCost:
    """Subtracts one batch's cost from two batches', so the upload and the self-test drop out."""
    once, twice = (trace(program, np.concatenate([x] * n), len(x), simulator) for n in (1, 2))

    def kernel(name: str) -> KernelCost:
        before, after = once["kernels"][name], twice["kernels"][name]
        launches = twice["launches"][name] - once["launches"][name]
        counts = ("instructions", "global_bytes_read", "global_bytes_written")
        added = (after[key] - before[key] for key in counts)
        return KernelCost(after["threads_per_block"], after["shared_bytes"], launches, *added)

    copies = (twice[key] - once[key] for key in ("bytes_to_device", "bytes_from_device"))
    return BatchCost({name: kernel(name) for name in once["kernels"]}, *copies)
