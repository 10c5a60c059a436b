"""Finds the names of a JAX function's parameters, and the line that each equation comes from."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Mapping
from typing import Any

import jax
import numpy as np

from ..captures import captures
from ..origins import NOWHERE, Origin, Owner, best_line, owner_of

# This is deep enough for nested modules, and keeps the search out of unrelated objects.
_DEEPEST_PATH = 10


class ParameterNames:
    """Names each array that a function carries by its path, such as `params.hidden.kernel`."""

    def __init__(self, model: Any) -> None:
        self._by_memory: dict[Any, tuple[str, Any]] = {}
        seen: dict[int, Any] = {}
        for name, held in captures(model):
            for path, array in _arrays(held, [name] if name else [], seen):
                # Holding the array keeps its address from being reused.
                self._by_memory.setdefault(_identity(array), (".".join(path) or "weight", array))

    def find(self, array: Any) -> str | None:
        return self._by_memory.get(_identity(array), (None, None))[0]


def _identity(array: Any) -> Any:
    """JAX keeps its own arrays as they are, and wraps or converts those of NumPy."""
    if isinstance(array, jax.Array):
        return id(array)
    array = np.asarray(array)
    return array.shape, array.astype(np.float32).tobytes()


def _arrays(held: Any, path: list[str], seen: dict[int, Any]) -> Iterator[tuple[list[str], Any]]:
    if id(held) in seen or len(path) > _DEEPEST_PATH:
        return
    seen[id(held)] = held
    if isinstance(held, jax.Array | np.ndarray):
        if held.dtype in (np.float32, np.float64):
            yield path, held
        return
    children = _children(held)
    for key, child in children:
        # A box around one array, such as Flax's `Param`, adds nothing to its name.
        is_box = len(children) == 1 and key.endswith("value")
        yield from _arrays(child, path if is_box else [*path, key], seen)


def _children(held: Any) -> list[tuple[str, Any]]:
    if isinstance(held, Mapping):
        return [(str(key), child) for key, child in held.items()]
    leaves, _ = jax.tree_util.tree_flatten_with_path(held, is_leaf=lambda part: part is not held)
    keyed = [(jax.tree_util.keystr(path, simple=True), child) for path, child in leaves if path]
    is_object = type(held).__module__ != "builtins" and not isinstance(held, type)
    attributes = list(getattr(held, "__dict__", {}).items()) if is_object else []
    attributes.sort(key=lambda item: item[0].startswith("_"))  # Public names come first.
    # A class that is registered without keys only numbers its children.
    return attributes if attributes and all(key.isdigit() for key, _ in keyed) else keyed


def origin_of(equation: Any, caller: Origin = NOWHERE) -> Origin:
    """`caller` is the origin of the equation whose body this one is in."""
    info, name = equation.source_info, equation.primitive.name
    frames = info.traceback.frames if info.traceback else []
    place = _place(name, [(f.file_name, f.line_num, f.function_name) for f in frames])
    return (
        place._replace(module=str(info.name_stack) or place.module)
        if place
        else caller._replace(op=name)
    )


def origin_of_failure(error: Exception) -> Origin:
    frames = traceback.extract_tb(error.__traceback__)[::-1]
    name = type(error).__name__
    place = _place(name, [(frame.filename, frame.lineno or 0, frame.name) for frame in frames])
    return place or Origin(name, "", best_line([]))


def _place(op: str, frames: list[tuple[str, int, str]]) -> Origin | None:
    inside = []
    for frame in frames:
        if owner_of(frame[0]) == Owner.RECORDER:
            break
        if owner_of(frame[0]) < Owner.FRAMEWORK:
            inside.append(frame)
    if not inside:
        return None
    function = inside[0][2].rpartition("<locals>.")[2].removesuffix(".__call__")
    return Origin(
        op, "" if function == "<lambda>" else function, best_line(frame[:2] for frame in inside)
    )
