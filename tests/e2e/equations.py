"""The built-in neurons and the exact product in numpy, as a check on the reference itself."""

from fractions import Fraction

import numpy as np


def simulate(inputs, fire="gt", reset=None, timing=None, previous=False, **coefficients):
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

    def after_reset(u, s):
        return (
            u - s * threshold
            if reset == "subtract"
            else np.where(s > 0, given.get("v_reset", 0), u)
        )

    i = p = np.zeros_like(inputs[:, 0])
    v = i + v_leak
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
            s = fired(u - threshold * (v > threshold) if timing == "guarded" else u)
            v = after_reset(u, s)
        v = np.maximum(v, given.get("v_min", -np.inf))
        outputs.append(p if previous else s)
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
