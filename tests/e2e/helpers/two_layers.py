"""A small network of two spiking layers and a readout, and an independent simulation of it."""

import numpy as np
from handwritten import random_spikes, write_model

BODY = """
    %i1 = snn.linear "fc1" %x, %w1 : <24 x spikes> -> <18 x f32>
    %s1 = snn.lif "first" %i1 decay(0.8) threshold(1.0) reset(subtract, immediate)
        : <18 x f32> -> <18 x spikes>
    %i2 = snn.linear "fc2" %s1, %w2 : <18 x spikes> -> <11 x f32>
    %s2 = snn.lif "second" %i2 decay(0.8) threshold(1.0) reset(subtract, immediate)
        : <11 x f32> -> <11 x spikes>
    %i3 = snn.linear "fc3" %s2, %w3 : <11 x spikes> -> <4 x f32>
    %y = snn.li "readout" %i3 decay(0.8) : <4 x f32> -> <4 x f32>
"""
PROBES = "first,second,second.v,readout"
INPUT = random_spikes((12, 40, 24), rate=0.25)

_random = np.random.default_rng(1)
WEIGHTS = {
    name: _random.normal(0.03, 0.4, shape).astype(np.float32)
    for name, shape in {"w1": (24, 18), "w2": (18, 11), "w3": (11, 4)}.items()
}


def write(folder, body=BODY, **weights):
    return write_model(folder, "24 x spikes", "4 x f32", body, **WEIGHTS | weights)


def simulate(inputs=INPUT, **weights):
    """Each of PROBES as [batch, time, neurons], upstream first. `weights` replace the usual."""
    w1, w2, w3 = (np.float64(matrix) for matrix in (WEIGHTS | weights).values())
    v1 = v2 = v3 = 0
    steps = []
    for x in inputs.swapaxes(0, 1):
        v1 = 0.8 * v1 + x @ w1
        s1 = v1 > 1
        v1 = v1 - s1
        v2 = 0.8 * v2 + s1 @ w2
        s2 = v2 > 1
        v2 = v2 - s2
        v3 = 0.8 * v3 + s2 @ w3
        steps.append((s1, s2, v2, v3))
    return {
        name: np.stack(frames, axis=1).astype(np.float32)
        for name, frames in zip(PROBES.split(","), zip(*steps, strict=True), strict=True)
    }


LAYERS = simulate()
OUTPUT = LAYERS["readout"]
SPIKES = {name: LAYERS[name] for name in ("first", "second")}


def swapped(array):
    return array.swapaxes(0, 1)


def changed(name, row, column, by):
    """Weights for `simulate`, with one that is off."""
    matrix = WEIGHTS[name].copy()
    matrix[row, column] += by
    return {name: matrix}


def saved(path, arrays):
    """Saves an array as .npy or a dictionary as .npz, and returns the path with that suffix."""
    if isinstance(arrays, dict):
        np.savez(path.with_suffix(".npz"), **arrays)
        return path.with_suffix(".npz")
    np.save(path.with_suffix(".npy"), arrays)
    return path.with_suffix(".npy")
