"""A small classifier of events whose neurons remember for longer than a sample, and its samples."""

import json

import numpy as np
from events import TONIC
from handwritten import write_model
from programs import run

STEPS, MICROSECONDS, CHANNELS, CLASSES = 120, 2000, 16, 4
SAMPLE = STEPS * MICROSECONDS
BINNING = f"step=0.002,steps={STEPS}"
LABELS = [0, 1, 2, 3, 3, 1, 0, 2, 2, 0, 3, 1]


def write(folder, gain=1.0):
    """A class is the quarter of the channels that is the most active."""
    body = """%i = snn.linear %x, %w : <16 x counts> -> <4 x f32>
        %late = snn.delay %i by %lags up_to 3 : <4 x f32>
        %y = snn.li "classes" %late decay(0.997) : <4 x f32> -> <4 x f32>"""
    weights = gain * np.repeat(np.eye(CLASSES), CHANNELS // CLASSES, axis=0)
    return write_model(folder, "16 x counts", "4 x f32", body, w=weights, lags=[0, 3, 1, 2])


def sample(seed, label):
    """Its times are whole milliseconds, from the first step to the last."""
    rng = np.random.default_rng(seed)
    events = np.zeros(150, TONIC)
    events["t"] = 1000 * np.sort([0, SAMPLE // 1000 - 1, *rng.integers(0, SAMPLE // 1000, 148)])
    events["x"] = np.where(rng.random(150) < 0.5, 4 * label + 1, rng.integers(0, CHANNELS, 150))
    return events


SAMPLES = [sample(seed, label) for seed, label in enumerate(LABELS)]


def retimed(events, times):
    """`times` gives the new times of the old, and may give floats."""
    new = np.asarray(times(events["t"]))
    changed = events.astype([(n, new.dtype if n == "t" else TONIC[n]) for n in TONIC.names])
    changed["t"] = new
    return changed


def played(samples):
    """One after another."""
    return np.concatenate(
        [retimed(events, lambda t, k=k: t + k * SAMPLE) for k, events in enumerate(samples)]
    )


def rows_of(events):
    return [f"{t!s},{x}\n" for t, x in zip(events["t"], events["x"], strict=True)]


def text_of(events):
    return "t,x\n" + "".join(rows_of(events))


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def readouts_of(result):
    return np.float32([line["readout"] for line in lines_of(result)])


def piped(program, events, *options, status=0):
    return run(program, "stream", *options, input=text_of(events), status=status)
