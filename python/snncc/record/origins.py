"""Says where in the user's model an operation comes from."""

from __future__ import annotations

import enum
import functools
import os
from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from .captures import unwrap


class Origin(NamedTuple):
    op: str
    module: str
    source: str

    def __str__(self) -> str:
        module = f" in '{self.module}'" if self.module else ""
        return f"{self.op}{module}, at {self.source}"


NOWHERE = Origin("", "", "")

# A recorder sets this before it translates an operation, and every new node takes it.
current_origin: ContextVar[Origin] = ContextVar("current_origin", default=NOWHERE)


class Owner(enum.IntEnum):
    """Whose code a file is. The lower, the more a line of it tells the user."""

    USER = 0
    LIBRARY = 1
    FRAMEWORK = 2
    RECORDER = 3


_RECORDER = Path(__file__).parent


@functools.cache
def owner_of(file: str) -> Owner:
    path = Path(file)
    if path.is_relative_to(_RECORDER):
        return Owner.RECORDER
    for packages in ("site-packages", "dist-packages"):
        if packages in path.parts:
            package = path.parts[path.parts.index(packages) + 1]
            return Owner.FRAMEWORK if package in ("torch", "jax", "jaxlib") else Owner.LIBRARY
    in_python = path.is_relative_to(Path(os.__file__).parent) or file.startswith("<frozen")
    return Owner.FRAMEWORK if in_python else Owner.USER


def best_line(lines: Iterable[tuple[str, int]], otherwise: str = "unknown:0") -> str:
    """Picks from a stack, innermost first, the user's line, or else the nearest thing to one."""
    best = min(lines, key=lambda place: owner_of(place[0]), default=None)
    return f"{os.path.basename(best[0])}:{best[1]}" if best else otherwise


def definition_of(model: Any) -> str:
    """Gives the line at which the model's function or `forward` begins."""
    model = unwrap(model)
    candidates: tuple[Any, ...] = (model, getattr(model, "forward", None), type(model).__call__)
    codes = [function.__code__ for function in candidates if hasattr(function, "__code__")]
    return best_line((code.co_filename, code.co_firstlineno) for code in codes[:1])
