"""Records a model on an input that is large enough to show its structure, and translates it."""

from pathlib import Path
from typing import Any

from snncc.build import Translation, layout_options, translate
from snncc.compiler import Options
from snncc.errors import Error
from snncc.original import Original
from snncc.tensors import Array

# The compiler says this of an example in which it cannot see the loop over time repeat.
_TOO_SHORT = "too few steps"

_LENGTHS_TO_TRY = (8, 32, 128)


def _long_axes(*lengths: int) -> list[int]:
    return sorted(length for length in lengths if length != 1)


def _folds_batch(single: Array, double: Array) -> bool:
    """Tells whether a second sample has made a result larger without getting an axis."""
    return double.size > single.size and _long_axes(*double.shape) != _long_axes(2, *single.shape)


def _widen(original: Original) -> Any:
    """Gives the example with at least two samples, if the model takes that.

    With one sample, a view does not show where the batch goes, and mixing samples has no effect.
    """
    if original.batch > 1:
        return original.example
    widened = original.resize(original.example, batch=2)
    singles, doubles = original.try_evaluate(original.example), original.try_evaluate(widened)
    if singles is None or doubles is None or any(map(_folds_batch, singles, doubles)):
        return original.example
    return widened


def trace(original: Original, options: Options, scratch: Path) -> Translation:
    graph = scratch / "model.onnx"
    example = _widen(original)
    length = original.length
    longer = [steps for steps in _LENGTHS_TO_TRY if length is not None and steps > length]
    while True:
        original.record(example, graph)
        try:
            return translate(graph, {**options, **layout_options(original.layout)}, scratch)
        except Error as error:
            if _TOO_SHORT not in str(error) or not longer:
                raise
            example = original.resize(example, length=longer.pop(0))
            if original.try_evaluate(example) is None:
                raise
