"""Counts what the benchmark's kernels use, execute and move on a Jetson Orin, without a GPU."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.programs import call, progress
from bench.report import table
from bench.workloads import ROOT, WORKLOADS

from .assembly import KINDS, MOST_WARPS, OTHER_KIND, TARGET, Kernel, assemble, resident_warps
from .simulation import BatchCost, KernelCost, simulate

# Each is (samples, steps): enough to fill the kernels' tiles, and few enough to simulate.
BATCHES = {"shd": (1, 256), "recurrent": (8, 100), "nmnist": (1, 32)}

# Shorter loops only finish what an unrolled one leaves.
SHORTEST_LOOP = 24

PER_STEP = ["Instructions", "Bytes read", "Bytes written"]


@dataclass(frozen=True)
class Model:
    name: str
    code: dict[str, Kernel]
    cost: BatchCost

    def per_step(self, *counts: int) -> list[str]:
        samples, steps = BATCHES[self.name]
        return [f"{count / (samples * steps):,.0f}" for count in counts]

    def work(self, *kernels: KernelCost) -> list[str]:
        return self.per_step(
            sum(kernel.instructions for kernel in kernels),
            sum(kernel.global_bytes_read for kernel in kernels),
            sum(kernel.global_bytes_written for kernel in kernels),
        )

    def kernels(self) -> list[str]:
        """Returns the names in launch order, which the number at the end of each gives."""
        return sorted(self.code, key=lambda name: name.rpartition("_")[2].zfill(9))

    def totals(self) -> list[str]:
        kernels = self.cost.kernels.values()
        return [
            f"`{self.name}`",
            " × ".join(map(str, BATCHES[self.name])),
            str(sum(kernel.launches for kernel in kernels)),
            *self.work(*kernels),
            *self.per_step(self.cost.bytes_to_device),
            str(self.cost.bytes_from_device),
        ]

    def resources(self) -> Iterator[list[str]]:
        for name in self.kernels():
            code, cost = self.code[name], self.cost.kernels[name]
            warps = resident_warps(code.registers, cost.threads_per_block, cost.shared_bytes)
            numbers = cost.threads_per_block, code.registers, code.spilled_bytes, cost.shared_bytes
            occupancy = f"{warps / MOST_WARPS:.0%}"
            yield [name, *map(str, numbers), occupancy, str(cost.launches), *self.work(cost)]

    def loops(self) -> Iterator[list[str]]:
        for name in self.kernels():
            for mix in self.code[name].inner_loops:
                if mix["mma"] or mix.total() >= SHORTEST_LOOP:
                    yield [name, str(mix.total()), *(str(mix[k]) for k in (*KINDS, OTHER_KIND))]


def examine(name: str, arguments: argparse.Namespace) -> Model:
    progress(name)
    workload, folder = WORKLOADS[name](), arguments.output / name
    compiler = [arguments.snncc, *workload.write(folder), "--gpu", TARGET]
    call(*compiler, "--emit", "ptx", "-o", folder / "model.ptx")
    call(*compiler, "-o", folder / "model")
    samples, steps = BATCHES[name]
    cost = simulate(folder / "model", workload.input[:samples, :steps], ROOT / "build/gpusim")
    return Model(name, assemble(folder / "model.ptx", arguments.cuda_tools), cost)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-report", description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", metavar="MODEL", help=f"of {', '.join(BATCHES)} (default: all)")
    add("--cuda-tools", type=Path, required=True, metavar="DIR", help="holds ptxas and nvdisasm")
    add("--snncc", type=Path, default=ROOT / "build/bin/snncc", metavar="PATH")
    add("--output", type=Path, default=ROOT / "build/gpu-report", metavar="DIR")
    arguments = parser.parse_args()
    for name in arguments.models:
        if name not in BATCHES:
            parser.error(f"expected {', '.join(BATCHES)}, but found '{name}'")
    models = [examine(name, arguments) for name in arguments.models or BATCHES]

    print(f"Counts for {TARGET}, not timings. Launches and bytes out are for the whole batch. The")
    print("other counts of work are for a sample and step: PTX instructions as warps issue them,")
    print("and global memory as threads ask for it, with no cache.\n")
    header = ["Model", "Samples × steps", "Launches", *PER_STEP, "Bytes in", "Bytes out"]
    print(table(header, (model.totals() for model in models)))
    for model in models:
        uses = ["Threads", "Registers", "Spilled bytes", "Shared bytes", "Occupancy", "Launches"]
        print(f"\n## {model.name}\n\n{table(['Kernel', *uses, *PER_STEP], model.resources())}\n")
        print(table(["Inner loop of", "Machine instructions", *KINDS, OTHER_KIND], model.loops()))


if __name__ == "__main__":
    main()
