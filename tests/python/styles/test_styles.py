"""The models of this folder, compiled, against their frameworks."""

import importlib
from pathlib import Path

import numpy as np
import pytest
import snncc

FILES = Path(__file__).parent.glob("*.py")
NAMES = sorted(path.stem for path in FILES if not path.stem.startswith("test_"))


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("name", NAMES)
def test_style(name):
    case = importlib.import_module(name).case()
    results = snncc.compile(case.model, case.example, **case.options)(case.input)
    for ours, theirs in zip(as_tuple(results), as_tuple(case.expected), strict=True):
        assert ours.shape == theirs.shape
        if case.options.get("time_axis") == 0 and theirs.ndim > 2:
            ours, theirs = ours.swapaxes(0, 1), theirs.swapaxes(0, 1)
        is_whole = np.array_equal(theirs, theirs.round())
        for actual, expected in zip(ours, theirs, strict=True):
            tolerance = 0 if is_whole else 1e-4 * max(1, np.abs(expected).max())
            np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
