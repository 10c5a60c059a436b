"""Reads and writes elements at any constant positions, which count through a tensor in row order.

Outer axes that the positions leave alone stay apart, so that batch and time can be followed.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import shapes
from .values import Shape, Value


def read_elements(x: Value, positions: NDArray[Any]) -> Value:
    axis, count, inner = _factor(x.shape, positions)
    if inner.ndim == count == 0:
        return x
    return shapes.take(shapes.merge_axes(x, axis, count), axis, inner)


def write_elements(x: Value, positions: NDArray[Any], new: Value) -> Value:
    """`new` has the shape of `positions`."""
    axis, count, inner = _factor(x.shape, positions)
    if inner.ndim == count == 0:
        return new
    merged, new = shapes.merge_axes(x, axis, count), shapes.merge_axes(new, axis, inner.ndim)
    return shapes.reshape(shapes.put(merged, axis, inner.ravel(), new), x.shape)


def _factor(shape: Shape, positions: NDArray[Any]) -> tuple[int, int, NDArray[Any]]:
    """Gives the first axis that is indexed, how many are, and the positions within them."""
    first, last = 0, len(shape)
    while first < last and positions.shape[:1] == (shape[first],):
        stride = math.prod(shape[first + 1 :])
        within = np.moveaxis(positions, 0, -1) - stride * np.arange(shape[first])
        if (within != within[..., :1]).any():
            break
        first, positions = first + 1, positions[0, ...]
    while first < last and positions.shape[-1:] == (shape[last - 1],):
        size = shape[last - 1]
        outer = positions // size
        if (positions != outer[..., :1] * size + np.arange(size)).any():
            break
        last, positions = last - 1, outer[..., 0]
    return first, last - first, positions
