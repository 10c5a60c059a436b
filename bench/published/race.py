"""Times one published workload in snncc and in the peers, on the yardstick's network or on ours."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ..network import Floats
from ..programs import Program, Settings, best_by_turns, call, seconds_of
from ..race import SECONDS_PER_TURN, YARDSTICK, check_agreement
from . import mlir
from .networks import STAND_INS

SCRIPT = YARDSTICK.with_name("published.py")

# Each name in --against has a title and a module. Plain PyTorch takes the place of snnTorch.
PEERS = {"snntorch": ("PyTorch", ".in_torch"), "onnxruntime": ("ONNX Runtime", ".in_onnx")}
PEER_TITLES = [title for title, _ in PEERS.values()]

LEAST_SPEED_OVER_PEERS = {
    "delays": 3,
    "delays-250": 8,
    "static-mlp": 1.5,
    "gesture": 3,
    "resnet": 4,
    "camera": 16,
    "sparse": 2.5,
}
# The peers' dense products gain more from AVX-512 than snncc's scattered additions can.
SHARE_WITH_AVX512 = 0.7

Timers = dict[str, Callable[[], float]]


@dataclass(frozen=True)
class Result:
    workload: str
    seconds_per_sample: dict[str, float]  # Keyed by the program's title.
    has_avx512: bool

    def speed_over_faster_peer(self) -> float | None:
        seconds = self.seconds_per_sample
        peers = [seconds[title] for title in PEER_TITLES if title in seconds]
        return min(peers) / seconds["snncc"] if peers else None

    def target(self) -> float:
        share = SHARE_WITH_AVX512 if self.has_avx512 else 1
        return round(share * LEAST_SPEED_OVER_PEERS[self.workload], 2)

    def is_met(self) -> bool | None:
        speed = self.speed_over_faster_peer()
        return None if speed is None else speed >= self.target()


def time_program(program: Program, given: Sequence[object], threads: int = 1) -> float:
    return float(program.bench(*given, threads=threads)["seconds_per_sample"])


def time_peer(runner: Callable[[Any], Floats], x: Any) -> float:
    passes: list[float] = []
    while sum(passes) < SECONDS_PER_TURN:
        passes.append(seconds_of(partial(runner, x)))
    return min(passes) / len(x)


class PublishedRace:
    def __init__(
        self, name: str, settings: Settings, against: Sequence[str], beside: Path | None
    ) -> None:
        self.name, self.settings, self.beside = name, settings, beside
        self.peers = dict(PEERS[rival] for rival in against if rival in PEERS)
        self.folder = settings.work / "published" / name
        self.versions: dict[str, str] = {}

    def build(self, snncc: Path, folder: Path, given: Sequence[object]) -> tuple[Program, Floats]:
        """Returns the program and its summed readouts."""
        folder.mkdir(exist_ok=True)
        program = replace(self.settings, snncc=snncc).compile([self.folder / "model.mlir"], folder)
        call(*program.command("run", *given, "--readout", "sum", "-o", folder / "sums.npy"))
        return program, np.load(folder / "sums.npy")

    def enter_builds(self, given: Sequence[object]) -> tuple[Timers, Floats]:
        program, sums = self.build(self.settings.snncc, self.folder, given)
        timers: Timers = {"snncc": partial(time_program, program, given)}
        if self.beside:
            other, theirs = self.build(self.beside, self.folder / "other", given)
            check_agreement(f"{self.name}: the other build", theirs, sums)
            timers["Other build"] = partial(time_program, other, given)
        return timers, sums

    def take_turns(self, timers: Timers) -> dict[str, float]:
        best = best_by_turns(self.settings.rounds, [*timers.values()])
        return dict(zip(timers, best, strict=True))

    def on_stand_in(self) -> dict[str, float]:
        network = STAND_INS[self.name]()
        timers, sums = self.enter_builds(mlir.write(network, self.folder))
        for title, module in self.peers.items():
            peer = import_module(module, __package__)
            if runner := peer.build(network):
                check_agreement(f"{self.name}: {title}", runner(network.input), sums)
                timers[title] = partial(time_peer, runner, network.input)
                self.versions[title] = str(peer.VERSION)
        return self.take_turns(timers)

    def on_yardstick(self) -> dict[str, float]:
        """The script checks and times both peers, with a number of rounds of its own."""
        options = ["--peers", "--snncc", self.settings.snncc] if self.peers else []
        line = json.loads(call(sys.executable, SCRIPT, self.folder.parent, self.name, *options))
        seconds = {title: line["seconds_per_sample"][title] for title in self.peers}
        if self.peers and not self.settings.isa and not self.beside:
            return {"snncc": line["seconds_per_sample"]["snncc"]} | seconds

        # The script cannot time snncc alone, in another variant, or beside another build.
        steps, still = self.folder / "input.npy", self.folder / "still.npy"
        repeat = np.load(steps, mmap_mode="r").shape[1]
        given = [still, "--repeat", repeat] if still.exists() else [steps]
        return self.take_turns(self.enter_builds(given)[0]) | seconds
