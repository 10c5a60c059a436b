"""Times how fast snncc decodes and bins a camera's file, beside faery and expelliarmus."""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import expelliarmus
import faery
import numpy as np
from numpy.typing import NDArray

from .programs import Program, Settings, best_by_turns, call, progress, use_cores

ROOT = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT = 1280, 720
PIECE_MICROSECONDS = 1 << 16
BINNING = "step=0.001,clip=255"
TARGET = 50e6

NETWORK = """\
snn.model @net(%in: !snn.seq<2x18x32 x counts>) -> !snn.seq<10 x spikes> weights "net.npz" {
  %w = snn.param "w" : tensor<1152x10xf32>
  %out = snn.scan (%x = %in : <2x18x32 x counts>) -> <10 x spikes> {
    %flat = snn.reshape %x : <2x18x32 x counts> -> <1152 x counts>
    %i = snn.linear "fc" %flat, %w : <1152 x counts> -> <10 x f32>
    %s = snn.lif "lif" %i decay(0.9) threshold(1.0) reset(subtract, delayed)
        : <10 x f32> -> <10 x spikes>
    snn.yield %s : <10 x spikes>
  }
  snn.return %out : <10 x spikes>
}
"""
# This model's output is its input, which shows that every event was counted.
ECHO = """\
snn.model @echo(%in: !snn.seq<2x18x32 x counts>) -> !snn.seq<2x18x32 x counts> {
  %out = snn.scan (%x = %in : <2x18x32 x counts>) -> <2x18x32 x counts> {
    snn.yield %x : <2x18x32 x counts>
  }
  snn.return %out : <2x18x32 x counts>
}
"""

# Each encoder gives the words and the number of events for some consecutive microseconds.
Words = tuple[NDArray[Any], int]


def encode_evt2(times: NDArray[np.int64], rng: np.random.Generator) -> Words:
    """Makes ten events a microsecond, at random pixels."""
    t = np.repeat(times, 10).reshape(-1, 640)
    p, x, y = (rng.integers(0, end, t.shape) for end in (2, WIDTH, HEIGHT))
    words = np.hstack([8 << 28 | t[:, :1] >> 6, p << 28 | (t & 63) << 22 | x << 11 | y])
    return words.astype("<u4"), t.size


def encode_evt3(times: NDArray[np.int64], rng: np.random.Generator) -> Words:
    """Makes four rows a microsecond, of one or two single events or, one in five, of a vector."""
    shape = (len(times), 4)
    y = rng.integers(0, HEIGHT, shape)
    first, second = rng.integers(0, 2, (2, *shape)) << 11 | rng.integers(0, WIDTH - 12, (2, *shape))
    mask = rng.integers(1, 1 << 12, shape)
    is_vector, is_pair = rng.random(shape) < 0.2, rng.random(shape) < 0.5
    absent = -1
    vectors = np.stack([y, 3 << 12 | first, 4 << 12 | mask], axis=-1)
    singles = np.stack([y, 2 << 12 | first, np.where(is_pair, 2 << 12 | second, absent)], axis=-1)
    rows = np.where(is_vector[..., None], vectors, singles).reshape(len(times), -1)
    high = np.where(times % 4096 == 0, 8 << 12 | times >> 12 & 0xFFF, absent)
    words = np.column_stack([high, 6 << 12 | times & 0xFFF, rows])
    events = np.where(is_vector, np.bitwise_count(mask), 1 + is_pair)
    return words[words != absent].astype("<u2"), int(events.sum())


@dataclass(frozen=True)
class Recording:
    path: Path
    encoding: str
    events: int


def write_recording(folder: Path, version: int, least_events: int) -> Recording:
    path, encode = folder / f"evt{version}.raw", {2: encode_evt2, 3: encode_evt3}[version]
    rng = np.random.default_rng(version)
    events = start = 0
    with path.open("wb") as file:
        header = f"% evt {version}.0\n% format EVT{version};height={HEIGHT};width={WIDTH}\n"
        file.write(f"{header}% geometry {WIDTH}x{HEIGHT}\n% end\n".encode())
        while events < least_events:
            words, count = encode(np.arange(start, start + PIECE_MICROSECONDS), rng)
            file.write(words.tobytes())
            events, start = events + count, start + PIECE_MICROSECONDS
    return Recording(path, f"evt{version}", events)


def check_count(name: str, count: int, recording: Recording) -> None:
    if count != recording.events:
        progress(
            f"error: {name} found {count} of the {recording.events} events in {recording.path}"
        )
        sys.exit(1)


def processor_seconds(action: Callable[[], object]) -> float:
    """Counts this process and its children, in user and kernel mode."""

    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    action()
    return now() - start


def decode_with_faery(recording: Recording) -> None:
    pieces = faery.events_stream_from_file(recording.path)
    check_count("faery", sum(map(len, pieces)), recording)


def decode_with_expelliarmus(recording: Recording) -> None:
    events = expelliarmus.Wizard(encoding=recording.encoding).read(recording.path)
    check_count("expelliarmus", len(events), recording)


def commands(program: Program, recording: Recording) -> Iterator[tuple[str, list[object]]]:
    window = ["--window", 1000]
    yield "run", program.command("run", recording.path)
    yield "stream", program.command("stream", recording.path, *window)
    piped = program.command("stream", "--format", recording.encoding, *window)
    yield "stream --format", ["sh", "-c", 'cat "$0" | "$@"', recording.path, *piped]


def compile_text(settings: Settings, name: str, text: str, *options: object) -> Program:
    folder = settings.work / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.mlir").write_text(text)
    return settings.compile([folder / "model.mlir", "--binning", BINNING, *options], folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-cameras", description=__doc__)
    add = parser.add_argument
    add("--millions", type=int, default=40, metavar="N", help="of events in a file (default: 40)")
    add("--rounds", type=int, default=5, metavar="N", help="each program's turns (default: 5)")
    add("--snncc", type=Path, default=ROOT / "build/bin/snncc", metavar="PATH")
    add("--output", type=Path, default=ROOT / "build/bench/cameras", metavar="DIR")
    arguments = parser.parse_args()
    if min(arguments.millions, arguments.rounds) < 1:
        parser.error("--millions and --rounds must be at least 1")
    use_cores(1)
    settings = Settings(arguments.snncc.resolve(), arguments.output, arguments.rounds, None)
    network = compile_text(settings, "network", NETWORK, "--random-weights", 1)
    echo = compile_text(settings, "echo", ECHO)

    rates: dict[str, list[str]] = {}
    for version in (2, 3):
        recording = write_recording(settings.work, version, arguments.millions * 10**6)
        progress(f"{recording.path} has {recording.events:,} events")
        for name, command in commands(echo, recording):
            sums = settings.work / "sums.npy"
            if name == "run":
                call(*command, "--readout", "sum", "-o", sums)
                counts = np.load(sums)
            else:
                lines = call(*command, "--readout", "sum", "--json").splitlines()
                counts = np.array([json.loads(line)["readout"] for line in lines])
            check_count(name, int(counts.sum(dtype=np.float64)), recording)
        actions: dict[str, Callable[[], object]] = {
            f"snncc, `{name}`": partial(call, *command)
            for name, command in commands(network, recording)
        }
        actions["faery, decoding only"] = partial(decode_with_faery, recording)
        actions["expelliarmus, decoding only"] = partial(decode_with_expelliarmus, recording)
        timers = [partial(processor_seconds, action) for action in actions.values()]
        for name, seconds in zip(actions, best_by_turns(settings.rounds, timers), strict=True):
            rate = recording.events / seconds
            is_missed = name.startswith("snncc") and rate < TARGET
            rates.setdefault(name, []).append(f"{rate / 1e6:.0f}{' (missed)' if is_missed else ''}")
        recording.path.unlink()

    print("| Millions of events a second | EVT2 | EVT3 |\n|---|---|---|")
    for name, cells in rates.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
