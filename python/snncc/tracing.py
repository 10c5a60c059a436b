"""Records a model on an input that is large enough to show its structure, and translates it."""

import math
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from snncc.build import Translation, layout_options, translate
from snncc.compiler import Options
from snncc.errors import Error
from snncc.original import Original
from snncc.tensors import Array

# The compiler says this of an example in which it cannot see the loop over time repeat.
_TOO_SHORT = "too few steps"

_LENGTHS_TO_TRY = (8, 32, 128)

# An example with more steps is confirmed by a shorter one, which is quicker to record.
_LONG = 200

# Code such as `x[:, -100:]` shows only at a greater length, so even a short example is confirmed at
# this one, unless its input would then have more values than the second number.
_TELLING_LENGTH = 131
_MOST_VALUES = 2**20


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


def _translate(original: Original, example: Any, options: Options, scratch: Path) -> Translation:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    original.record(example, folder / "model.onnx")
    return translate(folder / "model.onnx", {**options, **layout_options(original.layout)}, folder)


def _first_translation(
    original: Original, options: Options, scratch: Path
) -> tuple[Original, Translation]:
    """Also gives the model with the example that it took to get there."""
    traced = replace(original, example=_widen(original))
    length = original.length
    longer = [steps for steps in _LENGTHS_TO_TRY if length is not None and steps > length]
    while True:
        try:
            return traced, _translate(traced, traced.example, options, scratch)
        except Error as error:
            if _TOO_SHORT not in str(error) or not longer:
                raise
            example = traced.resize(traced.example, length=longer.pop(0))
            if traced.try_evaluate(example) is None:
                raise
            traced = replace(traced, example=example)


def _are_same(first: Translation, second: Translation) -> bool:
    pairs = zip(first.files, second.files, strict=True)
    return all(one.read_bytes() == other.read_bytes() for one, other in pairs)


def _ignores_further_steps(original: Original, results: list[Array]) -> bool:
    return all(map(np.array_equal, original.evaluate(original.example), results))


def _depends_on_length(shorter: Translation, longer: Translation) -> Error:
    texts = (translation.text.read_text().splitlines() for translation in (shorter, longer))
    layer = "the model"
    for line, other in zip(*texts, strict=False):
        if named := re.search(r'= snn\.\w+ "(.*?)"', line):
            layer = f"'{named[1]}'"
        if line != other:
            break
    else:
        layer = "a parameter"
    return Error(
        f"the model's code depends on the number of steps: {layer} changes with the input's length"
        "\n  note: to average over time, divide the total after the loop, or call mean()"
    )


def trace(original: Original, options: Options, scratch: Path) -> Translation:
    """Gives a translation that a recording at another length has confirmed, if there can be one.

    One recording cannot show a delay that outlasts it, nor tell its length from an equal number.
    """
    traced, translation = _first_translation(original, options, scratch)
    if (length := traced.length) is None:
        return translation
    if length > _LONG:
        shorter = traced.resize(traced.example, length=length // 2 + 1)
        with suppress(Exception):  # The user's code may raise anything at another length.
            if _are_same(translation, _translate(traced, shorter, options, scratch)):
                return translation

    affordable = min(_TELLING_LENGTH, _MOST_VALUES * length // math.prod(traced.example.shape))
    longer = max(2 * length + 11, affordable)
    for steps in (longer, 2 * longer + 11):
        example = traced.resize(traced.example, length=steps)
        if (results := traced.try_evaluate(example)) is None:
            return translation
        try:
            earlier, translation = translation, _translate(traced, example, options, scratch)
        except Error:
            if _ignores_further_steps(traced, results):
                return translation
            raise
        if _are_same(earlier, translation):
            return translation
    raise _depends_on_length(earlier, translation)
