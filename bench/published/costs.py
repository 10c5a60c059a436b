"""Measures whether size and time follow the work, on large, deep and sparse networks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..programs import CORES, Program, Settings, best_by_turns, progress, seconds_of
from ..scaling import RUNS_PER_ROUND, Figure
from . import mlir
from .layers import Conv, Delayed, Dense, Layer, Neurons, Pool, StandIn
from .networks import STAND_INS, Maker
from .race import time_program

RECORDED_EVENTS = 4_000_000


def synapses(layer: Layer) -> int:
    match layer:
        case Dense(weights) | Delayed(weights) | Neurons(_, np.ndarray() as weights):
            return int(np.count_nonzero(weights))
    return 0


def dense_chain(depth: int) -> StandIn:
    make, layers = Maker(), list[Layer]()
    for _ in range(depth):
        layers += [Dense(make.matrix(64, 64, 2)), Neurons(0.9)]
    return StandIn(layers, "spikes", make.spikes((1, 1, 64), 0.1))


class Costs:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.work / "costs"

    def compile(self, name: str, network: StandIn, *options: str) -> tuple[Program, list[object]]:
        """Returns the program, and its input as arguments."""
        folder = self.folder / name
        given = mlir.write(network, folder)
        return self.settings.compile([folder / "model.mlir", *options], folder), given

    def weight_files(self) -> Iterator[Figure]:
        for name in "delays-250", "sparse":
            network = STAND_INS[name]()
            program, _ = self.compile(name, network)
            size = program.path.with_suffix(".snnw").stat().st_size
            count = sum(map(synapses, network.layers))
            yield Figure(f"Weight file of `{name}`, for each synapse", size / count, " bytes", 12)

    def one_sample(self) -> Iterator[Figure]:
        if len(CORES) < 2:
            progress("skipped: two threads need two cores")
            return
        for name in "gesture", "camera":
            network = STAND_INS[name]()
            program, given = self.compile(name, replace(network, input=network.input[:1]))
            timers = [partial(time_program, program, given, threads) for threads in (1, 2)]
            one, two = best_by_turns(self.settings.rounds, timers)
            what = f"Speed of two threads over one, on one sample of `{name}`"
            yield Figure(what, one / two, "×", 1.6, at_least=True)

    def depth(self) -> Iterator[Figure]:
        def seconds_to_compile(folder: Path, gpus: bool) -> float:
            return seconds_of(lambda: self.settings.compile([folder / "model.mlir"], folder, gpus))

        folders = {depth: self.folder / f"chain{depth}" for depth in (50, 500)}
        for depth, folder in folders.items():
            mlir.write(dense_chain(depth), folder)
        for gpus, targets in [(False, "`--gpu none`"), (True, "the default GPUs")]:
            short, long = (seconds_to_compile(folder, gpus) for folder in folders.values())
            yield Figure(
                f"Compiling 500 equal layers over 50, with {targets}", long / short, "×", 12
            )

    def large_camera(self) -> Iterator[Figure]:
        make, steps = Maker(), 8
        # The pool keeps the output small, so that writing it does not take most of the time.
        layers: list[Layer] = [Conv(make.rows((32, 2, 3, 3), 2)), Neurons(0.9), Pool(16)]
        network = StandIn(layers, "counts", make.recording(1, steps, 720, 1280, 3072))
        timer = partial(time_program, *self.compile("large-camera", network))
        (seconds,) = best_by_turns(self.settings.rounds, [timer])
        yield Figure("A step of 32 channels on a 1280 × 720 camera", seconds / steps * 1e3, " ms")

    def disorder(self) -> Iterator[Figure]:
        program, _ = self.compile("disorder", dense_chain(2), "--binning", "step=0.001")
        random = Maker().random
        t = np.sort(random.integers(60 * 10**6, size=RECORDED_EVENTS))  # A minute, in µs.
        x = random.integers(64, size=RECORDED_EVENTS, dtype=np.int16)
        files = [program.path.with_name(name) for name in ("in-order.npz", "swapped.npz")]
        np.savez(files[0], t=t, x=x)
        pair = [RECORDED_EVENTS // 4, 3 * RECORDED_EVENTS // 4]
        t[pair], x[pair] = t[pair[::-1]], x[pair[::-1]]
        np.savez(files[1], t=t, x=x)
        timers = [partial(program.seconds_to_run, file) for file in files]
        in_order, swapped = best_by_turns(RUNS_PER_ROUND * self.settings.rounds, timers)
        what = "`run` on a long recording with two events swapped, over the same in order"
        yield Figure(what, swapped / in_order, "×", 1.5)

    def camera_stream(self) -> Iterator[Figure]:
        if len(CORES) < 2:
            progress("skipped: two threads need two cores")
            return
        program, given = self.compile("camera", STAND_INS["camera"]())
        (seconds,) = best_by_turns(
            self.settings.rounds,
            [lambda: program.bench(*given, "--stream", threads=2)["step_p99_seconds"]],
        )
        what = "`bench --stream --threads 2` on `camera`, a step's 99th percentile"
        yield Figure(what, seconds * 1e3, " ms", 0.5)


COSTS: dict[str, Callable[[Costs], Iterator[Figure]]] = {
    "weight-files": Costs.weight_files,
    "one-sample": Costs.one_sample,
    "depth": Costs.depth,
    "large-camera": Costs.large_camera,
    "disorder": Costs.disorder,
    "camera-stream": Costs.camera_stream,
}
