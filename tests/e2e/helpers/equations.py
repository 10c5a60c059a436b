"""Neurons, the exact product and sliding windows in numpy, as a check on the reference itself."""

from fractions import Fraction

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def simulate(
    inputs, fire="gt", reset=None, timing=None, previous=False, voltage=False, **coefficients
):
    """Runs neurons over [batch, time, ...] in its dtype. Without a threshold they never spike."""
    real = inputs.dtype.type
    given = {
        name: np.asarray(value, np.float32).astype(real) for name, value in coefficients.items()
    }
    decay, v_leak, threshold = given.get("decay", 1), given.get("v_leak", 0), given.get("threshold")

    def fired(u):
        if fire == "multi":
            return np.maximum(np.floor(u / threshold), 0) + 0  # Adding 0 turns -0 into 0.
        return (u > threshold if fire == "gt" else u >= threshold).astype(real)

    def lowered(u, s):
        return u - s * np.where(np.isinf(threshold), 0, threshold)

    def after_reset(u, s):
        if reset == "none":
            return u
        return lowered(u, s) if reset == "subtract" else np.where(s > 0, given.get("v_reset", 0), u)

    i = p = np.zeros_like(inputs[:, 0])
    v = i + given.get("v_start", v_leak)
    outputs = []
    for x in np.moveaxis(inputs, 1, 0):
        if "current_decay" in given:
            x = i = given["current_decay"] * i + given.get("current_gain", 1) * x
        u = decay * v + (1 - decay) * v_leak + given.get("gain", 1) * x
        if threshold is None:
            v = u
            outputs.append(u)
            continue
        if timing == "delayed":
            v = after_reset(u, p)
            s = fired(v)
        else:
            s = fired(lowered(u, v > threshold) if timing == "guarded" and reset != "none" else u)
            v = after_reset(u, s)
        v = np.maximum(v, given.get("v_min", -np.inf))
        outputs.append(v if voltage else p if previous else s)
        p = s
    return np.stack(outputs, axis=1)


def exact_product(counts, weights, limbs):
    """[..., in] counts times [in, out] weights, each column scaled to fit so many signed bytes."""
    limit = sum(127 << 8 * limb for limb in range(limbs))
    columns = []
    for column in np.asarray(weights, np.float32).T.tolist():
        largest = max(map(abs, column))
        shift = next(shift for shift in range(126, -128, -1) if largest * 2.0**shift <= limit)
        integers = [round(Fraction(weight) * Fraction(2) ** shift) for weight in column]
        sums = counts.astype(np.int64) @ np.array(integers, np.int64)
        with np.errstate(over="ignore"):
            columns.append(sums.astype(np.float32) * np.float32(2.0**-shift))
    return np.stack(columns, axis=-1)


def windows(x, kernel, stride, pads, dilation=(1, 1)):
    """[batch, time, channel, row, column, kernel row, kernel column]"""
    padded = np.pad(x.astype(float), [(0, 0)] * 3 + pads)
    reach = [(size - 1) * gap + 1 for size, gap in zip(kernel, dilation, strict=True)]
    view = sliding_window_view(padded, reach, axis=(3, 4))
    return view[..., :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]


def convolve(x, weight, stride=(1, 1), pads=((0, 0), (0, 0)), dilation=(1, 1), groups=1):
    taps = windows(x, weight.shape[2:], stride, list(pads), dilation)
    pairs = zip(np.split(taps, groups, axis=2), np.split(weight, groups), strict=True)
    return np.concatenate([np.einsum("btcyxij,ocij->btoyx", *pair) for pair in pairs], axis=2)


def pool(x, kernel, stride=None, padding=(0, 0)):
    return windows(x, kernel, stride or kernel, [(p, p) for p in padding]).sum(axis=(-2, -1))
