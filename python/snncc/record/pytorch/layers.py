"""Rules for products, convolutions, pools, norms and reductions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import formulas, shapes
from ..values import UnsupportedError, Value, arithmetic, as_bool, as_float, constant, emit


def _add_product(bias: Value, a: Value, b: Value, beta: float = 1, alpha: float = 1) -> Value:
    if beta == alpha == 1 and a.rank == b.rank == 2 and bias.rank == 1 and not bias.varies:
        return emit("Gemm", [a, b, bias], (a.shape[0], b.shape[1]))
    product = formulas.matmul(a, b)
    product = product if alpha == 1 else product * alpha
    return product if beta == 0 else product + (bias if beta == 1 else bias * beta)


def _per_axis(numbers: Sequence[int] | int, rank: int) -> list[int]:
    return [int(number) for number in np.broadcast_to(numbers, rank)]


def _convolution(
    x: Value,
    weight: Value,
    bias: Value | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
    *_backend_flags: bool,
) -> Value:
    rank = x.rank - 2
    strides, dilations = _per_axis(stride, rank), _per_axis(dilation, rank)
    widths = [(width, width) for width in _per_axis(padding, rank)]
    if transposed:
        # This is a plain convolution of the input with zeros between its elements.
        for axis, extra in enumerate(_per_axis(output_padding, rank)):
            x = shapes.spread(x, axis + 2, strides[axis] - 1)
            width = dilations[axis] * (weight.shape[axis + 2] - 1) - widths[axis][0]
            strides[axis], widths[axis] = 1, (width, width + extra)
        grouped = shapes.reshape(weight, (groups, weight.shape[0] // groups, *weight.shape[1:]))
        weight = shapes.merge_axes(shapes.move_axes(grouped, [2], 1), 0, 2)
        weight = shapes.flip(weight, range(2, x.rank))
    return formulas.convolve(
        x, weight, bias, strides=strides, widths=widths, dilations=dilations, groups=groups
    )


def _pool(
    op: str,
    x: Value,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool,
    **attributes: Any,
) -> Value:
    rank = len(kernel)
    if x.rank == rank + 1:
        batch = shapes.unsqueeze(x, 0)
        return shapes.squeeze(_pool(op, batch, kernel, stride, padding, ceil_mode, **attributes), 0)
    strides, pads = _per_axis(stride or kernel, rank), _per_axis(padding, rank)
    sizes, overhangs = [], False
    for axis, dilation in enumerate(attributes.get("dilations", [1] * rank)):
        size, step = x.shape[axis + 2], strides[axis]
        whole, rest = divmod(size + 2 * pads[axis] - dilation * (kernel[axis] - 1) - 1, step)
        # PyTorch adds a partial window only if that starts within the input.
        is_partial = bool(ceil_mode and rest and (whole + 1) * step < size + pads[axis])
        sizes.append(whole + 1 + is_partial)
        overhangs |= is_partial
    return emit(
        op,
        [as_float(x)],
        (*x.shape[:2], *sizes),
        kernel_shape=list(kernel),
        strides=strides,
        pads=pads * 2,
        ceil_mode=int(overhangs),
        **attributes,
    )


def _max_pool(
    rank: int, x: Value, kernel: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: bool
) -> Value:
    kernel, dilations = _per_axis(kernel, rank), _per_axis(dilation, rank)
    return _pool("MaxPool", x, kernel, stride, padding, ceil_mode, dilations=dilations)


def _average_pool(
    rank: int,
    x: Value,
    kernel: Any,
    stride: Any,
    padding: Any,
    ceil_mode: bool,
    count_padding: bool,
    divisor: int | None,
) -> Value:
    if divisor and ceil_mode:
        raise UnsupportedError("divisor_override is not supported together with ceil_mode")
    kernel, counted = _per_axis(kernel, rank), int(bool(count_padding or divisor))
    mean = _pool("AveragePool", x, kernel, stride, padding, ceil_mode, count_include_pad=counted)
    return mean * (math.prod(kernel) / divisor) if divisor else mean


def _adaptive_pool(pool: str, reduction: str, x: Value, sizes: Sequence[int]) -> Value:
    axes = list(enumerate(sizes, x.rank - len(sizes)))
    if all(x.shape[axis] % count == 0 for axis, count in axes):
        return _pool(pool, x, [x.shape[axis] // count for axis, count in axes], [], [0], False)
    for axis, count in axes:
        size = x.shape[axis]
        spans = [range(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        windows = [shapes.take_range(x, axis, span) for span in spans]
        x = shapes.concat([formulas.reduce(reduction, w, [axis], True) for w in windows], axis)
    return x


def _normalise(x: Value, axes: Sequence[int], epsilon: float) -> Value:
    centred = x - formulas.reduce("ReduceMean", x, axes, True)
    variance = formulas.reduce("ReduceMean", centred * centred, axes, True)
    return centred * formulas.rsqrt(variance + epsilon)


def _scale_channels(x: Value, weight: Value | None, bias: Value | None) -> Value:
    trailing = range(1, x.rank - 1)
    x = x * shapes.unsqueeze(weight, *trailing) if weight else x
    return x + shapes.unsqueeze(bias, *trailing) if bias else x


def _batch_norm(
    x: Value,
    weight: Value | None,
    bias: Value | None,
    mean: Value | None,
    variance: Value | None,
    training: bool,
    _momentum: float,
    epsilon: float,
) -> Value:
    if training or mean is None or variance is None:
        # Instance norm arrives here, with each sample's channels as channels of their own.
        return _scale_channels(_normalise(x, [0, *range(2, x.rank)], epsilon), weight, bias)
    weight, bias = weight or constant(np.ones(mean.shape)), bias or constant(np.zeros(mean.shape))
    return emit(
        "BatchNormalization", [x, weight, bias, mean, variance], x.shape, epsilon=float(epsilon)
    )


def _layer_norm(
    x: Value, shape: Sequence[int], weight: Value | None, bias: Value | None, epsilon: float
) -> Value:
    inputs = [x, weight or constant(np.ones(shape)), *([bias] if bias else [])]
    axis = x.rank - len(shape)
    return emit("LayerNormalization", inputs, x.shape, axis=axis, epsilon=float(epsilon))


def _group_norm(
    x: Value,
    weight: Value | None,
    bias: Value | None,
    batch: int,
    channels: int,
    area: int,
    groups: int,
    epsilon: float,
) -> Value:
    grouped = shapes.reshape(x, (batch, groups, channels // groups * area))
    normalised = _layer_norm(grouped, grouped.shape[2:], None, None, epsilon)
    return _scale_channels(shapes.reshape(normalised, x.shape), weight, bias)


def _softmax(op: str, x: Value, dim: int, _half_to_float: bool = False) -> Value:
    return arithmetic(op, x, axis=dim % x.rank)


def _axes(x: Value, dims: Sequence[int] | int | None) -> Sequence[int]:
    return [dims] if isinstance(dims, int) else dims or range(x.rank)


def _reduce(op: str, x: Value, dims: Any = None, keep: bool = False) -> Value:
    return formulas.reduce(op, x, _axes(x, dims), keep)


def _position_of(op: str, x: Value, dim: int | None, keep: bool) -> Value:
    if dim is None:
        return formulas.position_of(op, shapes.merge_axes(x, 0, x.rank), 0)
    return formulas.position_of(op, x, dim, keep)


def _extreme(op: str, x: Value, other: Value | int | None = None, keep: bool = False) -> Any:
    if isinstance(other, Value):
        return arithmetic(op.removeprefix("Reduce"), x, other)
    return _reduce(op, x, other, keep), _position_of(op, x, other, keep)


def _variance_and_mean(
    x: Value, dims: Any = None, correction: float | None = None, keepdim: bool = False
) -> tuple[Value, Value]:
    centred = x - _reduce("ReduceMean", x, dims, True)
    count = math.prod(x.shape[axis] for axis in _axes(x, dims))
    squares = _reduce("ReduceSum", centred * centred, dims, keepdim)
    variance = squares / (count - (1 if correction is None else correction))
    return variance, _reduce("ReduceMean", x, dims, keepdim)


RULES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("bmm", "dot", "mm", "mv"), formulas.matmul),
    **dict.fromkeys(("addmm", "addmv", "baddbmm"), _add_product),
    **dict.fromkeys(("convolution", "_convolution"), _convolution),
    **dict.fromkeys(("native_batch_norm", "cudnn_batch_norm", "miopen_batch_norm"), _batch_norm),
    "native_group_norm": _group_norm,
    "native_layer_norm": _layer_norm,
    "_adaptive_avg_pool2d": partial(_adaptive_pool, "AveragePool", "ReduceMean"),
    "adaptive_max_pool2d": partial(_adaptive_pool, "MaxPool", "ReduceMax"),
    "avg_pool2d": partial(_average_pool, 2),
    "avg_pool3d": partial(_average_pool, 3),
    "max_pool2d_with_indices": partial(_max_pool, 2),
    "max_pool3d_with_indices": partial(_max_pool, 3),
    "_log_softmax": partial(_softmax, "LogSoftmax"),
    "_safe_softmax": partial(_softmax, "Softmax"),
    "_softmax": partial(_softmax, "Softmax"),
    "all": lambda x, *rest: _reduce("ReduceMin", as_bool(x), *rest),
    "amax": partial(_reduce, "ReduceMax"),
    "amin": partial(_reduce, "ReduceMin"),
    "any": lambda x, *rest: _reduce("ReduceMax", as_bool(x), *rest),
    "argmax": partial(_position_of, "ReduceMax"),
    "argmin": partial(_position_of, "ReduceMin"),
    "cumsum": formulas.cumulative_sum,
    "max": partial(_extreme, "ReduceMax"),
    "mean": partial(_reduce, "ReduceMean"),
    "min": partial(_extreme, "ReduceMin"),
    "sum": partial(_reduce, "ReduceSum"),
    "var": lambda *args, **kwargs: _variance_and_mean(*args, **kwargs)[0],
    "var_mean": _variance_and_mean,
}
