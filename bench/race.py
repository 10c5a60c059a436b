"""Times one workload in snncc, the yardstick and the peers, after checking that they agree."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from . import nir
from .network import Counts, Floats
from .peers import PEERS
from .peers.framework import Runner
from .programs import Settings, call, progress, seconds_of
from .workloads import BATCHES, ROOT, WORKLOADS, Workload

YARDSTICK = ROOT / "extras/yardstick/run"

FEWEST_CHECKED_SAMPLES = 8
SECONDS_PER_TURN = 0.3


@dataclass
class Row:
    workload: str
    batch: int
    # Both are keyed by the program's name.
    seconds_per_sample: dict[str, float] = field(default_factory=dict)
    formulations: dict[str, str] = field(default_factory=dict)

    def record(self, program: str, seconds: float) -> None:
        best = self.seconds_per_sample
        best[program] = min(seconds, best.get(program, seconds))

    def time_over_yardstick(self) -> float | None:
        seconds = self.seconds_per_sample
        return seconds["snncc"] / seconds["yardstick"] if "yardstick" in seconds else None

    def speed_over_fastest_peer(self) -> float | None:
        peers = [seconds for name, seconds in self.seconds_per_sample.items() if name in PEERS]
        return min(peers) / self.seconds_per_sample["snncc"] if peers else None


def check_agreement(who: str, theirs: Floats, ours: Floats) -> None:
    """Lets a few samples differ, since float32 rounding can flip a spike, and that spreads."""
    scale = np.abs(ours).max(1).clip(min=1)
    close = np.mean(np.abs(theirs - ours).max(1) <= 1e-3 * scale)
    same_class = np.mean(theirs.argmax(1) == ours.argmax(1))
    if close < 0.75 or same_class < 0.98:
        sys.exit(
            f"bench: error: {who} disagrees with snncc: {close:.0%} of the samples' readouts are "
            f"within 0.1%, and {same_class:.0%} have the same class"
        )


def time_runner(runner: Runner, batch: Counts) -> float:
    """A peer's time does not depend on the spikes, so one batch stands for all."""
    passes = [seconds_of(lambda: runner(batch))]
    while sum(passes) < SECONDS_PER_TURN:
        passes.append(seconds_of(lambda: runner(batch)))
    return min(passes) / len(batch)


def time_yardstick(name: str, work: Path) -> dict[int, float]:
    """Returns seconds a sample by batch size. The workload and readouts are left in `work`."""
    lines = map(json.loads, call(sys.executable, YARDSTICK, work, name).splitlines())
    return {line["batch"]: line["seconds_per_sample"] for line in lines}


class Race:
    def __init__(self, name: str, settings: Settings, own_workload: bool) -> None:
        self.name, self.settings = name, settings
        self.rows = [Row(name, batch) for batch in BATCHES[name]]
        self.turns: list[Callable[[], None]] = []
        self.folder = folder = settings.work / name
        self.input = folder / "input.npy"
        if own_workload:
            self.workload = WORKLOADS[name]()
            model = self.workload.write(folder)
        else:
            time_yardstick(name, settings.work)
            file, case = folder / "model.nir", folder / "case.json"
            self.workload = Workload(nir.read(file, case), np.load(self.input))
            kind = json.loads(case.read_text())["input"]
            model = [str(file), "--semantics", str(case), "--input", kind]

        self.model = model
        program = settings.compile(model, folder)
        call(*program.command("run", self.input, "--readout", "sum", "-o", folder / "snncc.npy"))
        self.sums: Floats = np.load(folder / "snncc.npy")
        self.isa = str(program.bench(self.input)["isa"])  # Also warms the machine up.
        for row in self.rows:
            self.enter(row, "snncc", partial(program.seconds_per_sample, self.input, row.batch))

    def enter(self, row: Row, program: str, timer: Callable[[], float]) -> None:
        self.turns.append(lambda: row.record(program, timer()))

    def enter_other_build(self, snncc: Path) -> None:
        folder = self.folder / "other"
        folder.mkdir(exist_ok=True)
        program = replace(self.settings, snncc=snncc).compile(self.model, folder)
        call(*program.command("run", self.input, "--readout", "sum", "-o", folder / "sums.npy"))
        check_agreement(f"{self.name}: the other build", np.load(folder / "sums.npy"), self.sums)
        for row in self.rows:
            self.enter(row, "other", partial(program.seconds_per_sample, self.input, row.batch))

    def enter_yardstick(self) -> None:
        check_agreement(f"{self.name}: the yardstick", np.load(self.folder / "sums.npy"), self.sums)

        def turn() -> None:
            seconds = time_yardstick(self.name, self.settings.work)
            for row in self.rows:
                row.record("yardstick", seconds[row.batch])

        self.turns.append(turn)

    def enter_peer(self, name: str) -> None:
        for row in self.rows:
            row.formulations[name], runner = self.fastest_formulation(name, row.batch)
            self.enter(row, name, partial(time_runner, runner, self.workload.input[: row.batch]))

    def fastest_formulation(self, peer: str, batch: int) -> tuple[str, Runner]:
        x = self.workload.input
        best: tuple[float, str, Runner] | None = None
        for formulation, runner in PEERS[peer].candidates(self.workload.network, x[:batch]):
            who = f"{self.name}, batch {batch}: {PEERS[peer].title} ({formulation})"
            firsts = range(0, FEWEST_CHECKED_SAMPLES, batch)
            sums = np.concatenate([runner(x[first : first + batch]) for first in firsts])
            check_agreement(who, sums, self.sums[: len(sums)])
            seconds = time_runner(runner, x[:batch])
            progress(f"{who}: {seconds * 1e6:,.0f} µs")
            if not best or seconds < best[0]:
                best = seconds, formulation, runner
        assert best
        return best[1:]

    def run(self) -> list[Row]:
        for _ in range(self.settings.rounds):
            for turn in self.turns:
                turn()
        return self.rows
