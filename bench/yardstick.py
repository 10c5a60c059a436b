"""Times generated code against the hand-written kernels of ../shared/yardstick, on one thread.

The two programs take turns, and each keeps its best time, so that a machine's drift hits both.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
YARDSTICK = ROOT.parent / "shared" / "yardstick" / "run"
SNNCC = ROOT / "build" / "bin" / "snncc"
WORK = ROOT / "build" / "bench"
WORKLOADS = ["shd", "shd-busy", "recurrent", "nmnist"]
CPU_ONLY = ["--gpu", "none"]

Seconds = dict[int, float]  # Per sample, by batch size.


def run(*command: object) -> list[Any]:
    """Returns the JSON lines that the command prints."""
    done = subprocess.run([*map(str, command)], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return [json.loads(line) for line in done.stdout.splitlines()]


def time_yardstick(workload: str) -> Seconds:
    """Also writes the workload's files."""
    lines = run(sys.executable, YARDSTICK, WORK, workload)
    return {line["batch"]: line["seconds_per_sample"] for line in lines}


def compile_and_check(workload: str) -> Path:
    folder = WORK / workload
    program = folder / "model"
    run(SNNCC, folder / "model.nir", "--semantics", folder / "case.json", *CPU_ONLY, "-o", program)
    run(program, "run", folder / "input.npy", "--readout", "sum", "-o", folder / "ours.npy")
    ours, theirs = (np.load(folder / name) for name in ("ours.npy", "sums.npy"))
    if not np.array_equal(ours.argmax(1), theirs.argmax(1)):
        sys.exit(f"{workload}: the classes differ from the yardstick's")
    return program


def time_program(program: Path, batch: int, isa: str) -> float:
    options = ["--device", "cpu", "--threads", 1, "--batch", batch, "--isa", isa, "--json"]
    (result,) = run(program, "bench", program.parent / "input.npy", *options)
    return float(result["seconds_per_sample"])


def measure(workload: str, rounds: int, isa: str) -> None:
    batches = list(time_yardstick(workload))
    program = compile_and_check(workload)
    ours: Seconds = defaultdict(lambda: np.inf)
    theirs: Seconds = defaultdict(lambda: np.inf)
    for _ in range(rounds):
        for batch, seconds in time_yardstick(workload).items():
            theirs[batch] = min(theirs[batch], seconds)
            ours[batch] = min(ours[batch], time_program(program, batch, isa))
    for batch in batches:
        times = f"{ours[batch] * 1e6:.1f} | {theirs[batch] * 1e6:.1f}"
        print(f"| `{workload}` | {batch} | {times} | {ours[batch] / theirs[batch]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, metavar="WORKLOAD")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--isa", default="avx2", help="the yardstick's is avx2")
    arguments = parser.parse_args()
    if not YARDSTICK.exists():
        parser.error(f"the hand-written kernels are not at {YARDSTICK.parent}")

    print("| Workload | Batch | snncc, µs a sample | Yardstick, µs | Ratio |")
    print("|---|---|---|---|---|")
    for workload in arguments.workloads:
        measure(workload, arguments.rounds, arguments.isa)


if __name__ == "__main__":
    main()
