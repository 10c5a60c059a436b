"""Operations that move elements without changing them. Those that move nothing leave no node."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .values import Operand, Shape, Value, as_float, cast, constant, emit, integers


def replaced(shape: Shape, axis: int, *sizes: int) -> Shape:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def reshape(x: Value, sizes: Iterable[int]) -> Value:
    shape = tuple(sizes)
    if shape == x.shape:
        return x
    if x.literal is not None:
        return constant(x.literal.reshape(shape))
    return emit("Reshape", [x, integers(shape)], shape, x.is_bool)


def unsqueeze(x: Value, *axes: int) -> Value:
    if not axes:
        return x
    rank = x.rank + len(axes)
    added, sizes = sorted(axis % rank for axis in axes), iter(x.shape)
    shape = [1 if axis in added else next(sizes) for axis in range(rank)]
    if x.literal is not None:
        return reshape(x, shape)
    return emit("Unsqueeze", [x, integers(added)], shape, x.is_bool)


def squeeze(x: Value, *axes: int) -> Value:
    if not axes:
        return x
    removed = sorted(axis % x.rank for axis in axes)
    shape = [size for axis, size in enumerate(x.shape) if axis not in removed]
    if x.literal is not None:
        return reshape(x, shape)
    if x.node and _was_unsqueezed_at(x, removed):
        return x.node.inputs[0]
    return emit("Squeeze", [x, integers(removed)], shape, x.is_bool)


def transpose(x: Value, axes: Iterable[int]) -> Value:
    order = [int(axis) % x.rank for axis in axes]
    if order == sorted(order):
        return x
    if x.literal is not None:
        return constant(x.literal.transpose(order))
    return emit("Transpose", [x], [x.shape[axis] for axis in order], x.is_bool, perm=order)


def move_axes(x: Value, axes: Sequence[int], to: int) -> Value:
    """Puts `axes` side by side, with the first of them at position `to`."""
    others = [axis for axis in range(x.rank) if axis not in axes]
    return transpose(x, [*others[:to], *axes, *others[to:]])


def expand(x: Value, sizes: Iterable[int]) -> Value:
    shape = tuple(sizes)
    if shape == x.shape:
        return x
    if x.literal is not None:
        return constant(np.broadcast_to(x.literal, shape))
    return emit("Expand", [x, integers(shape)], shape, x.is_bool)


def tile(x: Value, repeats: Sequence[int]) -> Value:
    x = unsqueeze(x, *range(len(repeats) - x.rank))
    shape = tuple(size * times for size, times in zip(x.shape, repeats, strict=True))
    return x if shape == x.shape else emit("Tile", [x, integers(repeats)], shape, x.is_bool)


def concat(values: Sequence[Value], axis: int) -> Value:
    pieces = [value for value in values if 0 not in value.shape] or [values[0]]
    if len(pieces) == 1:
        return pieces[0]
    axis %= pieces[0].rank
    is_bool = all(piece.is_bool for piece in pieces)
    shape = replaced(pieces[0].shape, axis, sum(piece.shape[axis] for piece in pieces))
    return emit("Concat", [cast(piece, is_bool) for piece in pieces], shape, is_bool, axis=axis)


def stack(values: Sequence[Value], axis: int) -> Value:
    return concat([unsqueeze(value, axis) for value in values], axis)


def take_range(x: Value, axis: int, span: range) -> Value:
    """Slices one axis. `span` lies within the axis, and may run backwards."""
    if span == range(x.shape[axis]):
        return x
    shape = replaced(x.shape, axis, len(span))
    if not span:
        return constant(np.zeros(shape, np.bool_ if x.is_bool else np.float32))
    # A stop of -1 would count from the end.
    stop = span.stop if span.stop >= 0 else -x.shape[axis] - 1
    if x.literal is not None:
        return constant(x.literal[(slice(None),) * axis + (slice(span.start, stop, span.step),)])
    if span.step == 1 and _was_written_along(x, axis):
        return _join(_pieces(x, axis, span.start, span.stop), axis)
    bounds = [integers([number]) for number in (span.start, stop, axis, span.step)]
    return emit("Slice", [x, *bounds], shape, x.is_bool)


def flip(x: Value, axes: Iterable[int]) -> Value:
    for axis in axes:
        x = take_range(x, axis % x.rank, range(x.shape[axis])[::-1])
    return x


def take(x: Value, axis: int, indices: Any) -> Value:
    """Indexes one axis with a constant number or array."""
    positions = np.asarray(indices, np.int64) % x.shape[axis]
    if x.literal is not None:
        return constant(x.literal.take(positions, axis))
    if positions.ndim == 0 and _was_unsqueezed_at(x, [axis]):
        return squeeze(x, axis)
    if positions.ndim == 0 and _was_written_along(x, axis):
        return squeeze(take_range(x, axis, range(int(positions), int(positions) + 1)), axis)
    shape = replaced(x.shape, axis, *positions.shape)
    return emit("Gather", [x, integers(positions)], shape, x.is_bool, axis=axis)


def merge_axes(x: Value, first: int, count: int) -> Value:
    if count == 0:
        return unsqueeze(x, first)
    merged = math.prod(x.shape[first : first + count])
    return reshape(x, (*x.shape[:first], merged, *x.shape[first + count :]))


def pad(
    x: Value, widths: Sequence[tuple[int, int]], fill: Operand = 0, mode: str = "constant"
) -> Value:
    """Pads each axis before and after. A negative width cuts instead."""
    for axis, (before, after) in enumerate(widths):
        x = take_range(x, axis, range(max(-before, 0), x.shape[axis] - max(-after, 0)))
    added = np.maximum(np.array(widths, np.int64).reshape(-1, 2), 0)
    if not added.any():
        return x
    inputs = [as_float(x), integers(added.T.ravel())]
    if mode == "constant":
        inputs.append(as_float(fill))
    return emit("Pad", inputs, (added.sum(1) + x.shape).tolist(), mode=mode)


def spread(x: Value, axis: int, gap: int, fill: Operand = 0) -> Value:
    """Puts `gap` elements of `fill` between the neighbours along an axis."""
    if gap == 0:
        return x
    widths = [(0, gap if other == axis + 1 else 0) for other in range(x.rank + 1)]
    x = merge_axes(pad(unsqueeze(x, axis + 1), widths, fill), axis, 2)
    return take_range(x, axis, range(x.shape[axis] - gap))


def put_range(x: Value, axis: int, span: range, new: Value) -> Value:
    """Gives `x` with `new` in place of a slice.

    Writes along one axis share their pieces, so filling a tensor step by step ends in one Concat.
    """
    if not span:
        return x
    if span.step != 1 and len(span) > 1:
        return put(x, axis, np.array(span), new)
    before = _pieces(x, axis, 0, span[0])
    after = _pieces(x, axis, span[-1] + 1, x.shape[axis])
    return _join([*before, cast(new, x.is_bool), *after], axis)


def put(x: Value, axis: int, positions: NDArray[Any], new: Value) -> Value:
    """Gives `x` with the slices of `new` at a list of positions along an axis."""
    if len(positions) and (np.diff(positions) == 1).all():
        return put_range(x, axis, range(positions[0], positions[-1] + 1), new)
    size = x.shape[axis]
    sources = np.arange(size)
    sources[positions] = size + np.arange(len(positions))
    return take(concat([x, new], axis), axis, sources)


def _was_unsqueezed_at(x: Value, axes: list[int]) -> bool:
    node = x.made_by("Unsqueeze")
    return node is not None and np.asarray(node.inputs[1].array).tolist() == axes


def _was_written_along(x: Value, axis: int) -> bool:
    return bool(x.node and x.node.piece_ends and x.node.attributes["axis"] == axis)


def _pieces(x: Value, axis: int, start: int, stop: int) -> list[Value]:
    if start >= stop:
        return []
    if not (x.node and x.node.piece_ends and _was_written_along(x, axis)):
        return [take_range(x, axis, range(start, stop))]
    ends = x.node.piece_ends
    first, last = bisect.bisect_right(ends, start), bisect.bisect_left(ends, stop)
    pieces = list(x.node.inputs[first : last + 1])
    for index in {first, last}:
        piece = pieces[index - first]
        begin = ends[index] - piece.shape[axis]
        span = range(max(start - begin, 0), min(stop, ends[index]) - begin)
        pieces[index - first] = take_range(piece, axis, span)
    return pieces


def _join(pieces: list[Value], axis: int) -> Value:
    if len(pieces) == 1:
        return pieces[0]
    ends = list(itertools.accumulate([piece.shape[axis] for piece in pieces]))
    shape = replaced(pieces[0].shape, axis, ends[-1])
    joined = emit("Concat", pieces, shape, pieces[0].is_bool, axis=axis)
    assert joined.node
    joined.node.piece_ends = ends
    return joined
