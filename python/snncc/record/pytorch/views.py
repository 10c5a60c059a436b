"""PyTorch's views. Each can be read from the tensor it looks at, and written back into it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from .. import shapes
from ..elements import read_elements, write_elements
from ..values import UNSUPPORTED_CAUSE, UnsupportedError, Value, detach


class View(NamedTuple):
    read: Callable[[Value], Value]
    # Takes the old value of the whole and the new value of the view, and gives the new whole.
    write: Callable[[Value, Value], Value]


def views_of(name: str, arguments: Sequence[Any], results: Sequence[Any]) -> list[View]:
    """Gives the view that each result is of `arguments[0]`. Defaults must be filled in."""
    source, *rest = arguments
    if not results:
        return []
    if name in ("set", "resize", "resize_as") or source.layout != torch.strided:
        raise UnsupportedError(UNSUPPORTED_CAUSE)
    shape, result = tuple(source.shape), results[0]
    if result.dtype != source.dtype:
        raise UnsupportedError("it reinterprets the bits of a tensor")

    def axis(dim: int) -> int:
        return dim % max(len(shape), 1)

    match name:
        case "alias" | "lift_fresh":
            return [View(lambda x: x, lambda _, new: new)]
        case "detach":
            return [View(detach, lambda _, new: new)]
        case "view" | "_unsafe_view" | "_reshape_alias":
            return [_reshaped(tuple(result.shape))]
        case "unsqueeze":
            return [_unsqueezed(rest[0] % result.ndim)]
        case "squeeze":
            dims = np.atleast_1d(rest[0]).tolist() if rest else range(len(shape))
            return [_squeezed([axis(dim) for dim in dims if shape and shape[dim] == 1])]
        case "t":
            return [_permuted(list(range(len(shape)))[::-1])]
        case "transpose":
            swapped = {axis(rest[0]): axis(rest[1]), axis(rest[1]): axis(rest[0])}
            return [_permuted([swapped.get(dim, dim) for dim in range(len(shape))])]
        case "permute":
            return [_permuted([axis(dim) for dim in rest[0]])]
        case "expand":
            return [_expanded(tuple(result.shape))]
        case "select":
            return [_selected(axis(rest[0]), rest[1] % shape[rest[0]])]
        case "unbind":
            return [_selected(axis(rest[0]), index) for index in range(len(results))]
        case "slice":
            return [_sliced(axis(rest[0]), range(shape[rest[0]])[slice(*rest[1:])])]
        case "split" | "split_with_sizes" | "unsafe_split" | "unsafe_split_with_sizes":
            ends = np.cumsum([0] + [piece.shape[rest[1]] for piece in results]).tolist()
            return [_sliced(axis(rest[1]), range(*ends[i : i + 2])) for i in range(len(results))]
        case "unfold":
            return [_windows(axis(rest[0]), result.shape[axis(rest[0])], rest[1], rest[2])]
    return [_strided(source, result) for result in results]


def _reshaped(shape: tuple[int, ...]) -> View:
    return View(lambda x: shapes.reshape(x, shape), lambda old, new: shapes.reshape(new, old.shape))


def _unsqueezed(axis: int) -> View:
    return View(lambda x: shapes.unsqueeze(x, axis), lambda _, new: shapes.squeeze(new, axis))


def _squeezed(axes: list[int]) -> View:
    return View(lambda x: shapes.squeeze(x, *axes), lambda _, new: shapes.unsqueeze(new, *axes))


def _permuted(order: list[int]) -> View:
    return View(
        lambda x: shapes.transpose(x, order),
        lambda _, new: shapes.transpose(new, np.argsort(order)),
    )


def _expanded(shape: tuple[int, ...]) -> View:
    def write(old: Value, new: Value) -> Value:
        if np.prod(old.shape) != np.prod(new.shape):
            raise UnsupportedError("it writes into an expanded tensor, whose elements overlap")
        return shapes.reshape(new, old.shape)

    return View(lambda x: shapes.expand(x, shape), write)


def _selected(axis: int, index: int) -> View:
    span = range(index, index + 1)
    return View(
        lambda x: shapes.take(x, axis, index),
        lambda old, new: shapes.put_range(old, axis, span, shapes.unsqueeze(new, axis)),
    )


def _sliced(axis: int, span: range) -> View:
    return View(
        lambda x: shapes.take_range(x, axis, span),
        lambda old, new: shapes.put_range(old, axis, span, new),
    )


def _windows(axis: int, count: int, size: int, step: int) -> View:
    positions = step * np.arange(count)[:, None] + np.arange(size)

    def read(x: Value) -> Value:
        return shapes.move_axes(shapes.take(x, axis, positions), [axis + 1], x.rank)

    def write(old: Value, new: Value) -> Value:
        windows = shapes.merge_axes(shapes.move_axes(new, [old.rank], axis + 1), axis, 2)
        return shapes.put(old, axis, positions.ravel(), windows)

    return View(read, write)


def _strided(source: Any, result: Any) -> View:
    """Handles any other view, such as a diagonal, by where its elements lie in memory."""
    addresses = torch.arange(source.untyped_storage().nbytes() // source.element_size())

    def addresses_of(tensor: Any) -> Any:
        return addresses.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset()).numpy()

    position_at = np.full(len(addresses), -1)
    position_at[addresses_of(source).ravel()] = np.arange(source.numel())
    positions = np.asarray(position_at[addresses_of(result)])
    if (positions < 0).any():
        raise UnsupportedError("it reads memory outside its tensor")
    if np.array_equal(positions.ravel(), np.arange(source.numel())):
        return _reshaped(tuple(result.shape))
    return View(
        lambda x: read_elements(x, positions),
        lambda old, new: write_elements(old, positions, new),
    )
