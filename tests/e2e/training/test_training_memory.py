"""Training takes memory that grows neither with the data nor with a sample's length."""

import os
import resource

import numpy as np
import pytest
from handwritten import compile_beside, normal, random_spikes, write_model
from peak_memory import peak_resident_bytes
from programs import refusal
from trainers import Bench, save_events

MEGABYTE = 1 << 20
STEPS = 2000


def peak_memory(command, data_limit):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (data_limit, data_limit))

    return peak_resident_bytes(*command, preexec_fn=limit)


def save_folder(path, inputs):
    path.mkdir()
    save_events(path / "0.npz", inputs[:1])
    for index in range(1, len(inputs)):
        os.link(path / "0.npz", path / f"{index}.npz")


FORMATS = {
    "x.npy": np.save,
    "stored.npz": np.savez,
    "deflated.npz": np.savez_compressed,
    "events.npz": save_events,
    "folder": save_folder,
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_large_data_set(bench, name):
    """The larger one takes 96 MB as steps, and 60 MB as events."""
    sample = np.tile(np.eye(8, 16, dtype=np.uint8) + np.eye(8, 16, 8, np.uint8), (STEPS // 8, 1))
    options = ["--init", "--steps", 20, "--threads", 2, "--order", "number"]
    options += ["--binning", f"step=0.001,steps={STEPS}", "--checkpoint"]
    peaks = []
    for samples in (300, 3000):
        path = bench.folder / f"{samples}{name}"
        FORMATS[name](path, np.broadcast_to(sample, (samples, *sample.shape)))
        state = bench.folder / f"state{samples}"
        command = bench.command(*options, state, inputs=path, labels=np.arange(samples) % 4)
        peaks.append(peak_memory(command, 40 * MEGABYTE))
    assert peaks[1] < peaks[0] + 24 * MEGABYTE


def test_a_long_sample(tmp_path):
    body = """%i = snn.linear %x, %w : <8 x spikes> -> <1024 x f32>
    %s = snn.lif "hidden" %i decay(0.5) threshold(1.0) reset(zero, immediate)
        : <1024 x f32> -> <1024 x spikes>
    %y = snn.linear %s, %top : <1024 x spikes> -> <4 x f32>"""
    weights = {"w": normal(8, 1024) / 2, "top": normal(1024, 4) / 32}
    model = write_model(tmp_path, "8 x spikes", "4 x f32", body, **weights)
    bench = Bench(compile_beside(model, "--train"), tmp_path)
    data = {"inputs": random_spikes((2, 100_000, 8)), "labels": np.array([0, 3])}
    limit = 150_000 * 1024
    assert peak_memory(bench.command("--readout", "mean", **data), limit) < limit


def test_no_room_to_unpack(bench):
    events = save_events(bench.folder / "events.npz", random_spikes((50, 20, 16)))
    command = bench.command("--init", "--binning", "step=0.001,steps=20", inputs=events)
    refusal(*command, env={"TMPDIR": bench.folder / "absent"}, naming=[events, "TMPDIR"])
