"""Rules for the operators that pick, join and pad, and that give a copy rather than a view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import formulas, shapes
from ..elements import read_elements
from ..values import Operand, UnsupportedError, Value, as_float, compare, fixed_indices, where


def _positions(x: Value, indices: Sequence[Value | None]) -> tuple[list[int], NDArray[Any]]:
    """Gives the axes that are indexed, and the positions within those axes taken as one."""
    axes: list[int] = []
    arrays: list[NDArray[Any]] = []
    axis = 0
    for index in indices:
        if index is None:
            axis += 1
            continue
        for array in np.nonzero(fixed_indices(index)) if index.is_bool else [fixed_indices(index)]:
            axes.append(axis)
            arrays.append(array)
            axis += 1
    sizes = [x.shape[axis] for axis in axes]
    return axes, np.asarray(np.ravel_multi_index(tuple(arrays), sizes, mode="wrap"))


def _landing(axes: list[int]) -> int:
    """The indexed axes stay where they were if they are neighbours, and otherwise go first."""
    return axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0


def _index(x: Value, indices: Sequence[Value | None]) -> Value:
    axes, positions = _positions(x, indices)
    axis = _landing(axes)
    merged = shapes.merge_axes(shapes.move_axes(x, axes, axis), axis, len(axes))
    return shapes.take(merged, axis, positions)


def _picks_one_in_each_row(x: Value, indices: Sequence[Value | None]) -> bool:
    """Tells whether the indices have the form `x[torch.arange(rows), winners]`."""
    if x.rank != 2 or len(indices) != 2 or not indices[0] or not indices[1]:
        return False
    are_all_rows = np.array_equal(np.asarray(indices[0].array), np.arange(x.shape[0]))
    return are_all_rows and indices[1].varies and indices[1].shape == x.shape[:1]


def _index_put(x: Value, indices: Sequence[Value | None], new: Value, accumulate: bool) -> Value:
    given = [(axis, index) for axis, index in enumerate(indices) if index]
    axis, mask = given[0]
    if len(given) == 1 and mask.is_bool and np.prod(new.shape) == 1:
        mask = shapes.unsqueeze(mask, *range(mask.rank, x.rank - axis))
        new = shapes.reshape(new, ())
        return where(mask, x + new if accumulate else new, x)
    if _picks_one_in_each_row(x, indices) and np.prod(new.shape) == 1 and not accumulate:
        return _scatter(x, 1, shapes.unsqueeze(given[1][1], 1), shapes.reshape(new, ()))

    axes, positions = _positions(x, indices)
    axis = _landing(axes)
    moved = shapes.move_axes(x, axes, axis)
    merged = shapes.merge_axes(moved, axis, len(axes))
    new = shapes.expand(new, shapes.replaced(merged.shape, axis, *positions.shape))
    new = shapes.merge_axes(new, axis, positions.ndim)
    if accumulate:
        if len(np.unique(positions)) < positions.size:
            raise UnsupportedError("it adds to the same element more than once")
        new = shapes.take(merged, axis, positions.ravel()) + new
    moved = shapes.reshape(shapes.put(merged, axis, positions.ravel(), new), moved.shape)
    others = [other for other in range(x.rank) if other not in axes]
    return shapes.transpose(moved, np.argsort([*others[:axis], *axes, *others[axis:]]))


def _scatter(x: Value, dim: int, index: Value, new: Operand, reduce: str | None = None) -> Value:
    """Covers one index in each row, as when the winner of a competition is marked."""
    if reduce or index.shape != shapes.replaced(x.shape, dim % x.rank, 1):
        raise UnsupportedError("scatter is supported only with one index in each row")
    new = as_float(new)
    for axis in range(new.rank):
        new = shapes.take_range(new, axis, range(index.shape[axis]))
    return where(compare("Equal", formulas.positions_along(x, dim), index), new, x)


def _gather(x: Value, dim: int, index: Value, sparse_grad: bool = False) -> Value:
    coordinates = list(np.indices(index.shape))
    coordinates[dim] = fixed_indices(index)
    return read_elements(x, np.asarray(np.ravel_multi_index(tuple(coordinates), x.shape)))


def _pad(mode: str, x: Value, amounts: Sequence[int], fill: float = 0) -> Value:
    """PyTorch lists the amounts from the last axis backwards."""
    widths = list(zip(amounts[::2], amounts[1::2], strict=True))[::-1]
    return shapes.pad(x, [(0, 0)] * (x.rank - len(widths)) + widths, fill, mode)


def _roll(x: Value, shifts: Sequence[int], dims: Sequence[int]) -> Value:
    if not dims:
        return shapes.reshape(_roll(shapes.merge_axes(x, 0, x.rank), shifts, [0]), x.shape)
    for shift, dim in zip(shifts, dims, strict=True):
        axis, size = dim % x.rank, x.shape[dim]
        spans = range(-shift % size, size), range(-shift % size)
        x = shapes.concat([shapes.take_range(x, axis, span) for span in spans], axis)
    return x


RULES: dict[str, Callable[..., Any]] = {
    "_unsafe_index": _index,
    "cat": shapes.concat,
    "constant_pad_nd": partial(_pad, "constant"),
    "flip": shapes.flip,
    "gather": _gather,
    "index": _index,
    "index_put": _index_put,
    "index_select": lambda x, dim, index: shapes.take(
        x, dim % x.rank, fixed_indices(index).ravel()
    ),
    "repeat": shapes.tile,
    "roll": _roll,
    "scatter": _scatter,
    "stack": shapes.stack,
    **{f"reflection_pad{rank}d": partial(_pad, "reflect") for rank in (1, 2, 3)},
    **{f"replication_pad{rank}d": partial(_pad, "edge") for rank in (1, 2, 3)},
}
