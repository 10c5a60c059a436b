"""Measures snncc against itself: other shapes, sizes and thread counts, and the cost of a start."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from .network import Counts, Integrator, Layer, Lif, Linear, Network
from .programs import CORES, Program, Settings, best_by_turns, progress, seconds_of
from .workloads import ROOT, Dice, Workload, feed_forward, firing_rates, shd

BATCH = 256
EVENTS_PER_SAMPLE = 8000
UNTUNED_SHAPES = [(173, 149, 83, 13), (250, 300, 200, 35)]

# A whole run is short, and so is timed more often than `bench`, which repeats itself.
RUNS_PER_ROUND = 4


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    target: float | None = None
    at_least: bool = False

    def is_met(self) -> bool | None:
        if self.target is None:
            return None
        return self.value >= self.target if self.at_least else self.value <= self.target


def synaptic_events(workload: Workload) -> float:
    """Counts one sample's spikes, each times the number of neurons that it reaches."""
    matrices = [layer.weights for layer in workload.network.layers if isinstance(layer, Linear)]
    pairs = zip(firing_rates(workload), matrices, strict=True)
    return float(workload.input.shape[1] * sum(rate * matrix.size for rate, matrix in pairs))


class Scaling:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.work / "scaling"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.shd = shd()

    @cached_property
    def program(self) -> Program:
        """Compiles SHD with the default GPU code, as a user would."""
        return self.settings.compile([ROOT / "models/shd.mlir"], self.folder, gpus=True)

    def file(self, x: Counts) -> Path:
        path = self.folder / f"{len(x)}x{x.shape[1]}.npy"
        np.save(path, x)
        return path

    def seconds_to_run(self, *files: Path) -> list[float]:
        timers = [partial(self.program.seconds_to_run, file) for file in files]
        return best_by_turns(RUNS_PER_ROUND * self.settings.rounds, timers)

    def seconds_per_event(self, workloads: list[Workload]) -> list[float]:
        timers = []
        for index, workload in enumerate(workloads):
            folder = self.folder / f"shape{index}"
            program = self.settings.compile(workload.write(folder), folder)
            timers.append(partial(program.seconds_per_sample, folder / "input.npy", BATCH))
        times = zip(best_by_turns(self.settings.rounds, timers), workloads, strict=True)
        return [seconds / synaptic_events(workload) for seconds, workload in times]

    def shapes(self) -> Iterator[Figure]:
        def on_speech(inputs: int, *sizes: int) -> Workload:
            stretched = self.shd.input.take(np.arange(inputs) * 128 // inputs, axis=2)
            return feed_forward(stretched, sizes, firing_rates(self.shd)[1:])

        def on_noise(inputs: int, *sizes: int) -> Workload:
            return feed_forward(Dice().spikes((BATCH, 256, inputs), 0.1), sizes, (0.1, 0.1))

        for rates, base, make in [
            ("speech at its firing rates", self.shd, on_speech),
            ("10% firing in every layer", on_noise(128, 128, 128, 20), on_noise),
        ]:
            tuned, *others = self.seconds_per_event([base, *(make(*s) for s in UNTUNED_SHAPES)])
            for shape, seconds in zip(UNTUNED_SHAPES, others, strict=True):
                what = f"Time per synaptic event, {'-'.join(map(str, shape))} over SHD: {rates}"
                yield Figure(what, seconds / tuned, "×", 2)

    def event_file(self, samples: int) -> Path:
        """Writes one-second samples of 700 channels, with about as many events as SHD's."""
        random, shape = Dice().random, (samples, EVENTS_PER_SAMPLE)
        times, channels = (
            np.sort(random.integers(10**6, size=shape)),
            random.integers(700, size=shape),
        )
        offsets = np.arange(samples + 1) * EVENTS_PER_SAMPLE
        path = self.folder / f"{samples}-events.npz"
        np.savez(path, t=times.ravel(), x=channels.ravel().astype(np.int32), offsets=offsets)
        return path

    def run(self) -> Iterator[Figure]:
        x = self.shd.input
        for what, few, many in [
            ("An added sample", self.file(x), self.file(np.tile(x, (10, 1, 1)))),
            ("An added sample of events", self.event_file(BATCH), self.event_file(10 * BATCH)),
        ]:
            timers = [partial(self.program.seconds_to_run, file) for file in (few, many)]
            timers.append(partial(self.program.seconds_per_sample, few, BATCH))
            short, long, benched = best_by_turns(self.settings.rounds, timers)
            added = (long - short) / (9 * BATCH)
            yield Figure(f"{what} in `run`, over `bench`'s figure", added / benched, "×", 3)

    def threads(self) -> Iterator[Figure]:
        if len(CORES) < 2:
            progress("skipped: two threads need two cores")
            return
        time = partial(self.program.seconds_per_sample, self.file(self.shd.input), BATCH)
        one, two = best_by_turns(self.settings.rounds, [partial(time, 1), partial(time, 2)])
        yield Figure("Throughput of two threads over one", one / two, "×", 1.8, at_least=True)

    def start(self) -> Iterator[Figure]:
        file = self.file(self.shd.input[:1])
        (seconds,) = self.seconds_to_run(file)
        yield Figure("`run` on one sample, start to exit", seconds * 1e3, " ms", 10)
        megabytes = self.program.bytes_to_run(file) / 1e6
        yield Figure("`run` on one sample, peak memory", megabytes, " MB", 16)

    def growth(self) -> Iterator[Figure]:
        x = self.shd.input
        small = self.file(x)
        for axis, repeats in [("samples", (10, 1, 1)), ("steps", (1, 10, 1))]:
            large = self.file(np.tile(x, repeats))
            short, long = self.seconds_to_run(small, large)
            yield Figure(f"Ten times the {axis}: time of `run`", long / short, "×", 11)
            more = self.program.bytes_to_run(large) - self.program.bytes_to_run(small)
            more -= large.stat().st_size - small.stat().st_size
            what = f"Ten times the {axis}: added memory, less the added input"
            yield Figure(what, more / 1e6, " MB", 1)  # Peaks differ by less from run to run.

    def compile(self) -> Iterator[Figure]:
        dice, layers = Dice(), list[Layer]()
        for inputs, size in [(1000, 2700), (2700, 2700)]:
            layers += [Linear(dice.weights((inputs, size), 0.02)), Lif(dice.decays(size))]
        layers += [Linear(dice.weights((2700, 20), 0.02)), Integrator(dice.decays(20))]
        folder = self.folder / "large"
        model = Workload(Network((1000,), layers), dice.spikes((1, 1, 1000), 0.1)).write(folder)
        seconds = seconds_of(lambda: self.settings.compile(model, folder, gpus=True))
        yield Figure("Compiling 10 million weights", seconds, " s", 20)

    def stream(self) -> Iterator[Figure]:
        file = self.file(self.shd.input)
        (seconds,) = best_by_turns(
            self.settings.rounds, [lambda: self.program.bench(file, "--stream")["step_p99_seconds"]]
        )
        yield Figure("`bench --stream`, a step's 99th percentile", seconds * 1e6, " µs", 5)


MEASUREMENTS: dict[str, Callable[[Scaling], Iterator[Figure]]] = {
    "shapes": Scaling.shapes,
    "run": Scaling.run,
    "threads": Scaling.threads,
    "start": Scaling.start,
    "growth": Scaling.growth,
    "compile": Scaling.compile,
    "stream": Scaling.stream,
}
