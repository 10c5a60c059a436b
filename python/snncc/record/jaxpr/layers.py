"""Rules for products, convolutions, pools and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import formulas, shapes
from ..values import Shape, UnsupportedError, Value, as_float, emit


def _dot(a: Value, b: Value, *, dimension_numbers: Any, **_: Any) -> Value:
    """The result's axes are the batch axes, then the free axes of `a`, then those of `b`."""
    (a_summed, b_summed), (a_batch, b_batch) = dimension_numbers
    a_free = [axis for axis in range(a.rank) if axis not in (*a_summed, *a_batch)]
    b_free = [axis for axis in range(b.rank) if axis not in (*b_summed, *b_batch)]
    batch = len(a_batch)
    if b.varies and not a.varies:
        # With the weight on the right, the product reads as a linear layer.
        swapped = _dot(b, a, dimension_numbers=((b_summed, a_summed), (b_batch, a_batch)))
        return shapes.move_axes(swapped, range(batch + len(b_free), swapped.rank), batch)

    shape = [a.shape[axis] for axis in (*a_batch, *a_free)] + [b.shape[axis] for axis in b_free]
    a = shapes.transpose(a, [*a_batch, *a_free, *a_summed])
    b = shapes.transpose(b, [*b_batch, *b_summed, *b_free])
    a = shapes.merge_axes(a, batch + len(a_free), len(a_summed))
    if batch:
        a = shapes.merge_axes(a, batch, len(a_free))
    b = shapes.merge_axes(shapes.merge_axes(b, batch, len(b_summed)), batch + 1, len(b_free))
    return shapes.reshape(formulas.matmul(a, b), shape)


def _convolution(
    x: Value,
    weight: Value,
    *,
    window_strides: Shape,
    padding: Sequence[tuple[int, int]],
    lhs_dilation: Shape,
    rhs_dilation: Shape,
    dimension_numbers: Any,
    feature_group_count: int,
    batch_group_count: int,
    **_: Any,
) -> Value:
    if batch_group_count != 1:
        raise UnsupportedError("batch_group_count must be 1")
    x = shapes.transpose(x, dimension_numbers.lhs_spec)
    for axis, dilation in enumerate(lhs_dilation, 2):
        x = shapes.spread(x, axis, dilation - 1)
    result = formulas.convolve(
        x,
        shapes.transpose(weight, dimension_numbers.rhs_spec),
        None,
        strides=window_strides,
        widths=padding,
        dilations=rhs_dilation,
        groups=feature_group_count,
    )
    return shapes.transpose(result, np.argsort(dimension_numbers.out_spec))


def _pool(
    op: str,
    x: Value,
    *,
    window_dimensions: Shape,
    window_strides: Shape,
    padding: Sequence[tuple[int, int]],
    base_dilation: Shape,
    window_dilation: Shape,
) -> Value:
    if set(base_dilation) | set(window_dilation) != {1}:
        raise UnsupportedError("dilated pooling is not supported")
    windows = list(zip(window_dimensions, window_strides, padding, strict=True))
    pooled = [axis for axis, window in enumerate(windows) if window != (1, 1, (0, 0))]
    others = [axis for axis in range(x.rank) if axis not in pooled]
    if not pooled:
        return x
    # ONNX pools the last axes, and wants exactly two before them.
    moved = shapes.transpose(x, [*others, *pooled])
    planes = moved if others else shapes.unsqueeze(moved, 0)
    planes = shapes.merge_axes(planes, 0, max(len(others) - 1, 0))
    kernel, strides, widths = zip(*(windows[axis] for axis in pooled), strict=True)
    sizes = [
        (x.shape[axis] + sum(padding[axis]) - window_dimensions[axis]) // window_strides[axis] + 1
        for axis in pooled
    ]
    attributes: dict[str, Any] = {"kernel_shape": kernel, "strides": strides}
    attributes["pads"] = [before for before, _ in widths] + [after for _, after in widths]
    if op == "AveragePool":
        attributes["count_include_pad"] = 1
    result = emit(op, [as_float(planes)], (*planes.shape[:2], *sizes), **attributes)
    result = shapes.reshape(result, (*moved.shape[: len(others)], *sizes))
    return shapes.transpose(result, np.argsort([*others, *pooled]))


def _sum_pool(x: Value, **parameters: Any) -> Value:
    area: int = math.prod(parameters["window_dimensions"])
    return _pool("AveragePool", x, **parameters) * area


def _min_pool(x: Value, **parameters: Any) -> Value:
    return _pool("MaxPool", x * -1, **parameters) * -1


def _reduce(op: str, x: Value, *, axes: Sequence[int], **_: Any) -> Value:
    return formulas.reduce(op, x, axes)


def _reduce_booleans(op: str, x: Value, *, axes: Sequence[int], **_: Any) -> Value:
    if not x.is_bool:
        raise UnsupportedError(formulas.BITWISE_CAUSE)
    return formulas.reduce(op, x, axes)


RULES: dict[str, Callable[..., Any]] = {
    "argmax": lambda x, *, axes, **_: formulas.position_of("ReduceMax", x, axes[0]),
    "argmin": lambda x, *, axes, **_: formulas.position_of("ReduceMin", x, axes[0]),
    "conv_general_dilated": _convolution,
    "cumsum": formulas.cumulative_sum,
    "dot_general": _dot,
    "reduce_and": partial(_reduce_booleans, "ReduceMin"),
    "reduce_max": partial(_reduce, "ReduceMax"),
    "reduce_min": partial(_reduce, "ReduceMin"),
    "reduce_or": partial(_reduce_booleans, "ReduceMax"),
    "reduce_sum": partial(_reduce, "ReduceSum"),
    "reduce_window_max": partial(_pool, "MaxPool"),
    "reduce_window_min": _min_pool,
    "reduce_window_sum": _sum_pool,
}
