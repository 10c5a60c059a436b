"""What an input may hold: spikes, counts or real numbers."""

from typing import Literal

import numpy as np

from snncc.errors import Error
from snncc.tensors import Array

Kind = Literal["spikes", "counts", "real"]

# Each kind holds the ones before it. The order is also that of the C API's snncc_kind.
KINDS: tuple[Kind, ...] = ("spikes", "counts", "real")

_RANGES = {"spikes": (1, "0 or 1"), "counts": (255, "whole numbers from 0 to 255")}


def _convert(values: Array, kind: Kind) -> tuple[Array, Array]:
    """Gives the values in the C API's type for this kind, and which of them are of the kind."""
    with np.errstate(invalid="ignore", over="ignore"):
        converted: Array = values.astype(np.float32 if kind == "real" else np.uint8, copy=False)
    if kind == "real":
        return converted, np.isfinite(converted)
    fits = converted <= _RANGES[kind][0]
    return converted, fits if converted is values else fits & (converted == values)


def _first_misfit(values: Array, fits: Array) -> str:
    index = np.unravel_index(np.argmin(fits), values.shape)
    return f"the input holds {values[index]!s} at {[int(i) for i in index]}"


def narrowest_kind(values: Array) -> Kind:
    for kind in KINDS:
        _, fits = _convert(values, kind)
        if fits.all():
            return kind
    raise Error(f"{_first_misfit(values, fits)}, but every value must be a finite float32")


def encode(values: Array, kind: Kind) -> Array:
    """Gives the values in the C API's type for this kind, or raises an Error if they are wider."""
    converted, fits = _convert(values, kind)
    if not fits.all():
        needed = narrowest_kind(values)
        raise Error(
            f"{_first_misfit(values, fits)}, but the model was compiled for {kind}, which are "
            f'{_RANGES[kind][1]}\n  note: compile or export it with input="{needed}"'
        )
    return converted
