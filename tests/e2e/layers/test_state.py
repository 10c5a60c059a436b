"""State lasts as long as a sample, whatever its length, and no longer."""

import numpy as np
import pytest
from cases import SHD_MODEL, Case
from handwritten import random_spikes
from programs import assert_same_bytes, infer, reference

# One worker and one sample at a time, so that a sample takes over the memory of the one before.
IN_TURN = ["--threads", 1, "--batch", 1]


@pytest.fixture(params=["spyx_shd", "spyx1_recurrent", "rockpool_cuba"])
def network(request, compiled):
    """A program, and a sample of 100 steps. Their state has delayed spikes, loops and currents."""
    case = Case(request.param)
    return compiled(case.model, *case.options()), np.load(case.input)[0, :100]


@pytest.mark.parametrize("options", [IN_TURN, ["--threads", 1], []], ids=["turn", "batch", "any"])
def test_an_empty_sample_after_a_saturating_one(network, options):
    program, sample = network
    full, empty = np.ones_like(sample), np.zeros_like(sample)
    output = infer(program, np.stack([full, empty]), *options)
    assert not np.array_equal(output[0], output[1])
    assert_same_bytes(output[1:], infer(program, empty))


def test_spikes_of_the_last_step_are_not_left_over(network):
    program, sample = network
    before = np.zeros_like(sample)
    before[-1] = 6  # Enough to make neurons fire at once.
    assert_same_bytes(
        infer(program, np.stack([before, sample]), *IN_TURN)[1:], infer(program, sample)
    )


def test_a_warm_run_repeats_a_cold_one(network):
    program, sample = network
    first, *later = infer(program, np.stack([sample] * 3), *IN_TURN)
    assert first.any()
    for output in later:
        assert_same_bytes(output, first)


@pytest.mark.parametrize("chunk", [37, 63])
def test_100_steps_in_two_or_three_parts(network, chunk):
    program, sample = network
    whole = infer(program, sample, "--chunk", 100)
    assert_same_bytes(infer(program, sample, "--chunk", chunk), whole)
    assert_same_bytes(infer(program, sample[:chunk]), whole[:, :chunk])


@pytest.mark.parametrize("steps", [1, 7, 100_000])
def test_one_program_takes_any_length(shd, steps):
    inputs = random_spikes((1, steps, 128))
    inputs[:, 40_000:70_000] = 0  # Long enough for the state to decay to nothing.
    for readout in ("steps", "sum"):
        expected = reference(SHD_MODEL, inputs, "--exact", "--readout", readout)
        assert_same_bytes(infer(shd, inputs, "--readout", readout), expected)
