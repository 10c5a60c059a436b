"""Finds the names of a model and of the objects that a function carries with it."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any


def unwrap(model: Any) -> Any:
    """Gives the function or object under `functools.partial`, `jax.jit` or `torch.compile`."""
    model = inspect.unwrap(getattr(model, "_orig_mod", model))
    return unwrap(model.func) if isinstance(model, functools.partial) else model


def name_of(model: Any) -> str:
    """Gives the name of the model's class or function, in snake case."""
    model = unwrap(model)
    model = getattr(model, "__self__", model)
    name = model.__name__ if inspect.isroutine(model) else type(model).__name__
    if name == "<lambda>":
        return "model"
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return words.lower().strip("_")


def captures(model: Any, seen: set[int] | None = None) -> Iterator[tuple[str, Any]]:
    """Yields a callable object itself, or what a function has bound, closed over or as globals."""
    seen = set() if seen is None else seen
    model = inspect.unwrap(model)
    if id(model) in seen:
        return
    seen.add(id(model))
    if isinstance(model, functools.partial):
        yield from captures(model.func, seen)
        yield from zip(_parameter_names(model.func), model.args, strict=False)
        yield from model.keywords.items()
    elif inspect.ismethod(model):
        yield "", model.__self__
    elif inspect.isfunction(model):
        for name, held in _variables(model):
            if not inspect.isroutine(held) and not isinstance(held, functools.partial):
                yield name, held
            if callable(held) and _defined_beside(held, model):
                yield from captures(held, seen)
    else:
        yield "", model


def _defined_beside(held: Any, function: Any) -> bool:
    inner = unwrap(held)
    return inspect.isroutine(inner) and inner.__module__ == function.__module__


def _parameter_names(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:
        return []


def _variables(function: Any) -> Iterator[tuple[str, Any]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has not been assigned yet.
            yield name, cell.cell_contents
    codes = [function.__code__]
    for code in codes:
        codes.extend(filter(inspect.iscode, code.co_consts))
        for name in code.co_names:
            if name in function.__globals__:
                yield name, function.__globals__[name]
