"""Lets the tests import the package from the source tree, and the models."""

import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path += [str(TESTS.parents[1] / "python"), str(TESTS / "models")]
