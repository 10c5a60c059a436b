"""Thresholds and roundings that note how near a value came to going the other way."""

from contextlib import contextmanager

import torch

_margins = None


@contextmanager
def watching():
    """Gives a list that fills with margins. Outside this block, a model computes none."""
    global _margins
    _margins = [1.0]
    try:
        yield _margins
    finally:
        _margins = None


def _note(distance, x):
    # Rounding errors grow with the values that were added up.
    _margins.append(float(distance.abs().min() / x.abs().max().clamp(min=1)))


def against(x, threshold):
    """Gives x, which is about to be compared with the threshold."""
    if _margins is not None:
        _note(x - threshold, x)
    return x


def rounded(x, function=torch.floor):
    if _margins is not None:
        shifted = x + 0.5 if function is torch.round else x
        _note(shifted - shifted.round(), x)
    return function(x)
