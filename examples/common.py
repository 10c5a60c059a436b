"""What the training examples share: a small task, and the steps from a NIR file to a verdict."""

import shutil
import subprocess
import sys
from pathlib import Path

import nir
import numpy as np
from numpy.typing import ArrayLike, NDArray

CHANNELS, CLASSES, STEPS = 40, 4, 30
BUILT_SNNCC = Path(__file__).resolve().parent.parent / "build/bin/snncc"


def make_batch(seed: int, samples: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Random spikes, [batch, time, channel]. Each class has channels that fire more often."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, CLASSES, samples)
    rates = np.where(np.arange(CHANNELS) % CLASSES == labels[:, None], 0.2, 0.1)
    return (rng.random((samples, STEPS, CHANNELS)) < rates[:, None]).astype(np.float32), labels


def compile_and_compare(graph: nir.NIRGraph, preset: str, **arrays: ArrayLike) -> None:
    """Takes `input`, `labels` and the framework's `output`. Exits as `compare` does."""
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else f"{preset}-example")
    folder.mkdir(parents=True, exist_ok=True)
    nir.write(folder / "net.nir", graph)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)

    snncc = shutil.which("snncc") or BUILT_SNNCC
    for command in (
        f"snncc net.nir --from {preset} --input spikes -o net",
        "./net run input.npy --labels labels.npy",
        "./net compare input.npy output.npy",
    ):
        print(f"{folder}$ {command}", flush=True)
        words = [str(snncc) if word == "snncc" else word for word in command.split()]
        if status := subprocess.run(words, cwd=folder, check=False).returncode:
            sys.exit(status)
