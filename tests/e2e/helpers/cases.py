"""The conformance cases: networks with the output that their own framework computed."""

import json

import numpy as np
import pytest
from programs import EXTRAS, ROOT

CASES = ROOT / "tests/cases"
SPYX_SHD = CASES / "spyx_shd"
EXPORTS = ROOT / "tests/fixtures/exports"
SHD_MODEL = ROOT / "models/shd.mlir"

PAPER_CASES = EXTRAS / "cases"
PAPER_NAMES = ["paper_braille_subtract", "paper_braille_zero", "paper_lif", "paper_nmnist_cnn"]

ALL_CASES = sorted(path.parent.name for path in CASES.glob("*/case.json")) + PAPER_NAMES
CONV_CASES = ["snntorch_conv_avgpool", "spyx1_conv", "paper_nmnist_cnn"]
DENSE_CASES = [name for name in ALL_CASES if name not in CONV_CASES]


class Case:
    """Skips the test if the case is one of the NIR paper's, and is not there."""

    def __init__(self, name):
        self.folder = CASES / name
        if name.startswith("paper_"):
            self.folder = PAPER_CASES / name
            if not self.folder.is_dir():
                pytest.skip("the NIR paper's cases are not in extras/cases")
        self.model = self.folder / "model.nir"
        self.input = self.folder / "input.npy"
        self.expected = self.folder / "expected.npy"
        self.facts = json.loads((self.folder / "case.json").read_text())

    def options(self):
        """What snncc must be told about the model."""
        kind = "real" if np.load(self.input, mmap_mode="r").dtype.kind == "f" else "counts"
        return ["--semantics", self.folder / "case.json", "--input", kind]

    def check(self, output):
        """Spikes must be equal and reals close, but for samples that come too near a threshold."""
        expected = np.load(self.expected).astype(np.float32)
        assert output.shape == expected.shape, (output.shape, expected.shape)
        for sample, (ours, theirs) in enumerate(zip(output, expected, strict=True)):
            label = f"sample {sample}"
            if sample in self.facts["fragile_samples"]:
                ours, theirs = ours.sum(axis=0), theirs.sum(axis=0)
                assert ours.argmax() == theirs.argmax(), label
                tolerance = 0.02 * np.abs(theirs).max()
            elif self.facts["output"] == "spikes":
                tolerance = 0
            else:
                tolerance = 1e-4 * max(1, np.abs(theirs).max())
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=label)
