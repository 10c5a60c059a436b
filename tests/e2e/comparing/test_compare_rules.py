"""What `compare` takes for agreement, and what it refuses to judge."""

import numpy as np
import pytest
from handwritten import MODELS, normal
from programs import refusal, run, run_json
from two_layers import INPUT, LAYERS, OUTPUT, SPIKES

VALUES = normal(3, 20, 7)


@pytest.fixture
def echo(compiled, files):
    """Compares a model whose output is its input."""

    def compare(ours, theirs, *options, status=0):
        program = compiled(MODELS / "pass_through.mlir")
        operands = files(theirs, np.float32(ours))
        if status == 2:
            return refusal(program, "compare", *operands, *options)
        return run_json(program, "compare", *operands, *options, status=status)

    return compare


@pytest.mark.parametrize("scale", [1e-12, 1e-6, 1, 1e6])
def test_the_tolerance_follows_the_scale(echo, scale):
    ours = VALUES * scale
    assert echo(ours, ours * (1 + 5e-5))["passed"]
    assert echo(ours, ours * (1 + 2e-4), status=1)["samples_matching"] == 0
    assert echo(ours, -ours, status=1)["samples_matching"] == 0
    assert echo(ours, ours + scale / 100, "--atol", scale / 50)["passed"]


@pytest.mark.parametrize("huge", [np.s_[:, 4, 2], np.s_[:, :, 2]], ids=["value", "channel"])
def test_a_huge_value_does_not_hide_the_others(echo, huge):
    ours = VALUES.copy()
    ours[huge] = 1e7
    assert echo(ours, ours * (1 + 5e-5))["passed"]
    theirs = ours.copy()
    theirs[1, 9, 5] += 0.1
    first = echo(ours, theirs, "--allow-ties", status=1)["first_difference"]
    assert (first["sample"], first["step"], first["index"]) == (1, 9, 5)
    assert echo(ours, theirs, "--rtol", 1e-4)["passed"]


def test_a_long_decay_is_judged_by_its_peak(echo):
    theirs = VALUES[:, :1] * 0.5 ** np.arange(90)[:, None]
    assert echo(theirs + 1e-6, theirs)["passed"]


def test_another_class_fails_unless_the_best_two_are_within_the_tolerance(echo):
    ours = np.ones((1, 10, 7))
    ours[..., 2] = 1.001
    theirs = ours.copy()
    theirs[..., 4] = 1.009
    for options in ([], ["--allow-ties"]):
        verdict = echo(ours, theirs, "--atol", 0.01, *options, status=1)
        assert (verdict["samples_matching"], verdict["cause"]["kind"]) == (0, "class")
    theirs[..., 4] = 1.0015
    verdict = echo(ours, theirs, "--atol", 0.01)
    assert (verdict["samples_matching"], verdict["classes_matching"]) == (1, 0)


@pytest.mark.parametrize("options", [[], ["--allow-ties"], ["--atol", 1e30]])
@pytest.mark.parametrize("odd", [np.nan, np.inf])
def test_what_is_not_finite_agrees_only_with_itself(echo, odd, options):
    marked = VALUES.copy()
    marked[0, 3, 1] = odd
    assert echo(marked, marked, *options)["passed"]
    assert echo(VALUES, marked, *options, status=1)["samples_matching"] == 2
    assert echo(marked, VALUES, *options, status=1)["samples_matching"] == 2


def test_a_match_of_nothing_but_nan_is_refused(echo):
    assert "prove nothing" in echo(VALUES * np.nan, VALUES * np.nan, status=2)


def test_shapes_do_not_broadcast(echo):
    ours = np.ones((3, 20, 7))
    for shape in [(1, 20, 7), (3, 1, 7), (3, 20, 1), (7,), ()]:
        assert "shape" in echo(ours, np.ones(shape), status=2)


@pytest.mark.parametrize(
    "silent",
    [0 * OUTPUT, 0 * OUTPUT[:, 0], {name: 0 * values for name, values in LAYERS.items()}],
    ids=["steps", "readout", "layers"],
)
@pytest.mark.parametrize("inputs", [INPUT, 0 * INPUT], ids=["active", "silent"])
def test_zeros_prove_nothing(probed, files, silent, inputs):
    refusal(probed, "compare", *files(silent, inputs), naming=["all zero", "prove nothing"])


def test_silence_among_activity_is_judged(probed, files):
    inputs, theirs = INPUT.copy(), OUTPUT.copy()
    inputs[:2] = theirs[:2] = 0
    operands = files(theirs, inputs)
    run(probed, "compare", *operands)
    run(probed, "compare", *operands, "--samples", "1:3")
    refusal(probed, "compare", *operands, "--samples", "0:2", naming=["--samples"])
    run(probed, "compare", *files(theirs), status=1)
    run(probed, "compare", *files(SPIKES | {"first": 0 * SPIKES["first"]}), status=1)
