"""What no conformance case covers gives what PyTorch gave; see tests/fixtures."""

import numpy as np
import pytest
from everywhere import exact_everywhere
from numpy.testing import assert_allclose
from programs import ROOT, reference

FIXTURES = ROOT / "tests/fixtures"
MODELS = sorted([*FIXTURES.glob("*.nir"), *FIXTURES.glob("*.mlir")])

pytestmark = pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)


def options_for(model):
    return ["--from", "nir", "--set", "dt=0.001"] if model.suffix == ".nir" else []


def assert_as_pytorch(output, fixture):
    assert output.shape == fixture["expected"].shape
    assert_allclose(output, fixture["expected"], rtol=0, atol=1e-5)


def test_reference_in_float64(model):
    fixture = np.load(model.with_suffix(".npz"))
    assert_as_pytorch(reference(model, fixture["input"], *options_for(model)), fixture)


def test_compiled(model, tmp_path):
    fixture = np.load(model.with_suffix(".npz"))
    output = exact_everywhere(model, fixture["input"], *options_for(model), folder=tmp_path)
    assert_as_pytorch(output, fixture)
