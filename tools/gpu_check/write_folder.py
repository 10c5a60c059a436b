"""Writes a folder that checks snncc's GPU code on any x86-64 machine with an NVIDIA driver."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from networks import Seeded, Shd, Untrained

LARGEST_FOLDER_BYTES = 60_000_000

# The driver compiles PTX for any later GPU, so these take a new one through older instructions.
OLDER_GPUS = {
    "ptx-sm_53": ["--gpu", "sm_53"],
    "ptx-sm_61": ["--gpu", "sm_61"],
    "ptx-sm_75": ["--gpu", "sm_61,sm_75"],
}
# Ways to compile a model. Those that start with "cubin" are given a ptxas.
BUILDS = {
    "cubin": [],
    "ptx": [],
    "cubin-general": ["--schedule", "general"],
    "ptx-general": ["--schedule", "general"],
    **OLDER_GPUS,
}


@dataclass(frozen=True)
class Check:
    name: str
    network: Shd | Seeded | Untrained
    samples: int
    steps: int
    builds: tuple[str, ...] = ("cubin", "ptx")
    precision: str = "exact"


RECURRENT = Seeded(40, 64, 10, recurrent=True)
FULL = [
    Check("shd", Shd(), 32, 256, ("cubin", "ptx", "cubin-general", *OLDER_GPUS)),
    Check("shd-int8", Shd(), 32, 256, ("cubin",), precision="int8"),
    Check("shd-f16", Shd(), 32, 256, ("cubin", "ptx", "ptx-sm_75"), precision="f16"),
    Check("recurrent", RECURRENT, 67, 100, ("cubin", "ptx", "cubin-general")),
    Check("real-input", Seeded(13, 48, 5, takes="f32"), 35, 100, ("cubin",)),
    Check("multi-spike", Seeded(50, 40, 5, takes="counts", fires="counts"), 35, 100, ("cubin",)),
    Check("odd-sizes", Seeded(301, 37, 7), 11, 101),
    Check("large", Seeded(700, 1024, 20, recurrent=True), 19, 50, ("cubin",)),
    Check("convolutional", Untrained("convolutional", (2, 34, 34)), 9, 50, ("ptx",)),
    Check("delays", Untrained("delays", (140,)), 9, 100, ("ptx",)),
]
QUICK = [
    Check("recurrent", RECURRENT, 4, 20, ("ptx", "ptx-general")),
    Check("shd-f16", Shd(), 4, 80, ("ptx",), precision="f16"),
]


def run(*command: object) -> None:
    """The environment is empty, so that snncc finds no ptxas but the one that it is given."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env={}, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stderr}gpu-check: error: this failed: {' '.join(words)}")
    if "--ptxas" in words and "PTX alone" in done.stderr:
        sys.exit(f"{done.stderr}gpu-check: error: a cubin is missing")


def write_check(check: Check, folder: Path, snncc: Path, ptxas: Path | None) -> None:
    """A check's builds share their weights, their input and the CPU's expected output."""
    folder.mkdir()
    weights, inputs = folder / "weights.snnw", folder / "input.npz"
    np.savez_compressed(inputs, check.network.make_input(check.samples, check.steps))
    with tempfile.TemporaryDirectory() as sources:
        model = check.network.write(Path(sources))
        for build in check.builds:
            print(f"gpu-check: compiling {check.name}/{build}", file=sys.stderr)
            options = [*BUILDS[build], *(["--ptxas", ptxas] if build.startswith("cubin") else [])]
            run(snncc, model, "-o", folder / build, "--precision", check.precision, *options)
            (folder / f"{build}.snnw").replace(weights)

    for readout in ("steps", "sum"):
        output = folder / f"{readout}.npy"
        options = ["--weights", weights, "--device", "cpu", "--readout", readout, "-o", output]
        run(folder / check.builds[0], "run", inputs, *options)
        if not np.load(output).any():
            sys.exit(f"gpu-check: error: {check.name} is silent, so it would check nothing")


def write_folder(checks: list[Check], folder: Path, snncc: Path, ptxas: Path | None) -> None:
    for check in checks:
        write_check(check, folder / check.name, snncc, ptxas)
    lines = [
        f"{check.name} {build} {'close' if check.precision == 'f16' else 'bits'}\n"
        for check in checks
        for build in check.builds
    ]
    (folder / "checks.txt").write_text("".join(lines))
    shutil.copy(Path(__file__).with_name("check.sh"), folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-check", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--quick", action="store_true", help="a few small checks, without cubins")
    parser.add_argument("--snncc", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--ptxas", type=Path, help="the assembler for cubins")
    arguments = parser.parse_args()
    folder: Path = arguments.folder.resolve()
    if not arguments.quick and not arguments.ptxas:
        parser.error("the cubins need --ptxas")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make the folder {folder}: {error.strerror}")
    if any(folder.iterdir()):
        parser.error(f"{folder} is not empty")

    write_folder(QUICK if arguments.quick else FULL, folder, arguments.snncc, arguments.ptxas)
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    if size >= LARGEST_FOLDER_BYTES:
        sys.exit(f"gpu-check: error: the folder has grown to {size / 1e6:.0f} MB")
    print(
        f"Wrote {size / 1e6:.0f} MB. Copy {folder} to a machine with a GPU, and run its check.sh."
    )


if __name__ == "__main__":
    main()
