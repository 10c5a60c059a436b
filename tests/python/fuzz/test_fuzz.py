"""A dozen random PyTorch models. run_fuzz.py runs as many as you like."""

import pytest
from fuzz_trial import run_trial


@pytest.mark.parametrize("seed", range(12))
def test_random_model_agrees_or_is_a_refused_trap(seed):
    outcome = run_trial(seed)
    assert outcome.is_fine, str(outcome)
