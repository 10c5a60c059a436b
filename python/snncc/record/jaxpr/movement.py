"""Rules for the primitives that move elements without changing them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from jax import lax
from numpy.typing import NDArray

from .. import shapes
from ..elements import read_elements, write_elements
from ..values import Shape, UnsupportedError, Value, arithmetic, fixed_indices


def _broadcast(x: Value, *, shape: Shape, broadcast_dimensions: Sequence[int], **_: Any) -> Value:
    added = [axis for axis in range(len(shape)) if axis not in broadcast_dimensions]
    return shapes.expand(shapes.unsqueeze(x, *added), shape)


def _reshape(x: Value, *, new_sizes: Shape, dimensions: Sequence[int] | None, **_: Any) -> Value:
    return shapes.reshape(shapes.transpose(x, dimensions or range(x.rank)), new_sizes)


def _slice(x: Value, *, start_indices: Shape, limit_indices: Shape, strides: Shape | None) -> Value:
    bounds = zip(start_indices, limit_indices, strides or [1] * x.rank, strict=True)
    for axis, (start, stop, step) in enumerate(bounds):
        x = shapes.take_range(x, axis, range(start, stop, step))
    return x


def _split(x: Value, *, sizes: Sequence[int], axis: int) -> list[Value]:
    ends = np.cumsum([0, *sizes]).tolist()
    return [shapes.take_range(x, axis, range(*ends[i : i + 2])) for i in range(len(sizes))]


def _pad(x: Value, fill: Value, *, padding_config: Sequence[tuple[int, int, int]]) -> Value:
    for axis, (_, _, gap) in enumerate(padding_config):
        x = shapes.spread(x, axis, gap, fill)
    return shapes.pad(x, [(before, after) for before, after, _ in padding_config], fill)


def _spans(x: Value, starts: Sequence[Value], sizes: Shape) -> list[range]:
    """JAX moves a window that would stick out back inside the array."""
    firsts = np.clip([fixed_indices(start) for start in starts], 0, np.subtract(x.shape, sizes))
    return [range(first, first + size) for first, size in zip(firsts.tolist(), sizes, strict=True)]


def _dynamic_slice(x: Value, *starts: Value, slice_sizes: Shape) -> Value:
    for axis, span in enumerate(_spans(x, starts, slice_sizes)):
        x = shapes.take_range(x, axis, span)
    return x


def _dynamic_update_slice(x: Value, new: Value, *starts: Value) -> Value:
    spans = _spans(x, starts, new.shape)

    def update(old: Value, axis: int) -> Value:
        if axis == old.rank:
            return new
        part = update(shapes.take_range(old, axis, spans[axis]), axis + 1)
        return shapes.put_range(old, axis, spans[axis], part)

    return update(x, 0)


def _numbered(shape: Shape) -> NDArray[Any]:
    return np.arange(math.prod(shape), dtype=np.int32).reshape(shape)


def _gather(
    x: Value, indices: Value, *, dimension_numbers: Any, slice_sizes: Shape, mode: Any, **_: Any
) -> Value:
    """Gathering the elements' own numbers shows where each comes from."""
    starts = fixed_indices(indices).astype(np.int32)
    numbers = _numbered(x.shape)
    positions = np.asarray(
        lax.gather(numbers, starts, dimension_numbers, slice_sizes, mode=mode, fill_value=-1)
    )
    if (positions < 0).any():
        raise UnsupportedError("an index is out of range")
    return read_elements(x, positions)


def _scatter(
    op: str | None,
    x: Value,
    indices: Value,
    new: Value,
    *,
    dimension_numbers: Any,
    mode: Any,
    **_: Any,
) -> Value:
    """Scattering the numbers of the new elements shows where each goes."""
    starts, numbers = fixed_indices(indices).astype(np.int32), _numbered(new.shape)
    untouched = np.full(x.shape, -1, np.int32)
    sources = np.asarray(
        lax.scatter(untouched, starts, numbers, dimension_numbers, mode=mode)
    ).ravel()
    written = np.flatnonzero(sources >= 0)
    if len(written) < numbers.size:
        raise UnsupportedError("an index is repeated or out of range")
    positions = written[np.argsort(sources[written])].reshape(new.shape)
    return write_elements(
        x, positions, arithmetic(op, read_elements(x, positions), new) if op else new
    )


VIEWS: dict[str, Callable[..., Any]] = {
    "broadcast_in_dim": _broadcast,
    "reshape": _reshape,
    "rev": lambda x, *, dimensions: shapes.flip(x, dimensions),
    "slice": _slice,
    "split": _split,
    "squeeze": lambda x, *, dimensions: shapes.squeeze(x, *dimensions),
    "transpose": lambda x, *, permutation: shapes.transpose(x, permutation),
}

RULES: dict[str, Callable[..., Any]] = {
    **VIEWS,
    **{
        f"scatter-{op.lower()}": partial(_scatter, op) for op in ("Add", "Max", "Min", "Mul", "Sub")
    },
    "concatenate": lambda *pieces, dimension: shapes.concat(pieces, dimension),
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "gather": _gather,
    "pad": _pad,
    "scatter": partial(_scatter, None),
    "stack": lambda *pieces, axis: shapes.stack(pieces, axis),
    "tile": lambda x, *, reps: shapes.tile(x, reps),
    "unstack": lambda x, *, axis: [shapes.take(x, axis, i) for i in range(x.shape[axis])],
}
