"""`compare` tells rounding from a fault, and `--allow-ties` excuses rounding alone."""

import numpy as np
import pytest
import two_layers
from cases import Case
from deep_networks import Smooth, Spiking, faulty
from handwritten import MODELS, compile_beside, delayed, write_model
from programs import infer, run, run_json
from two_layers import INPUT, OUTPUT, simulate

# Each is large or long enough for rounding to show in some of its samples.
NETWORKS = {
    "deep": (Spiking(depth=8, width=256), (200, 200), "tie"),
    "recurrent": (Spiking(depth=1, width=256, loops=True), (300, 300), "tie"),
    "without_leak": (Spiking(depth=3, width=128, decay=1.0), (100, 300), "tie"),
    "deep_tanh": (Smooth(depth=24, width=48, strength=3), (12, 10), "rounding"),
    "chaotic": (Smooth(depth=1, width=64, strength=2.5, loops=True), (12, 100), "rounding"),
}


@pytest.fixture(scope="module", params=NETWORKS)
def built(request, tmp_path_factory):
    network, shape, cause = NETWORKS[request.param]
    program = compile_beside(network.write(tmp_path_factory.mktemp(request.param)))
    return network, program, network.inputs(*shape), cause


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_is_named_and_excused(built, files, dtype):
    network, program, inputs, cause = built
    operands = files(network.simulate(inputs, dtype), inputs)
    strict = run_json(program, "compare", *operands, status=1)
    assert strict["cause"]["kind"] == cause
    # Rounding that changes a class is still not excused.
    kept = strict["classes_matching"]
    verdict = run_json(program, "compare", *operands, "--allow-ties", status=kept < len(inputs))
    assert verdict["samples_matching"] == kept
    assert verdict["samples_excused"] == kept - strict["samples_matching"]


def test_small_faults_are_not_taken_for_rounding(built, files):
    network, program, inputs, _ = built
    is_spiking = isinstance(network, Spiking)
    faults = [
        {"weights": faulty(network.weights, "w0", weight=0.01 if is_spiking else 0.001)},
        {"weights": faulty(network.weights, "w0", gain=1.0001)},
        *([{"zero_reset": network.depth - 1}] if is_spiking else []),
    ]
    inputs = inputs[:40]
    right = network.simulate(inputs, np.float64)
    for fault in faults:
        wrong = network.simulate(inputs, np.float64, **fault)
        shows = np.abs(wrong - right).max(axis=(1, 2)) > 1e-3
        operands = files(wrong[shows], inputs[shows])
        verdict = run_json(program, "compare", *operands, "--allow-ties", status=1)
        assert verdict["cause"] is None
        # Now and then a fault this small flips only a spike that is a tie as well.
        assert verdict["samples_matching"] <= shows.sum() // 10


def test_a_readout_that_rounding_swamps_hides_no_fault(files, tmp_path):
    network, shape, _ = NETWORKS["chaotic"]
    inputs = network.inputs(*shape)
    wrong = network.simulate(inputs, np.float32, faulty(network.weights, "w0", weight=0.1))
    operands = [*files(wrong.sum(axis=1), inputs), "--allow-ties"]
    verdict = run_json(compile_beside(network.write(tmp_path)), "compare", *operands, status=1)
    assert (verdict["samples_matching"], verdict["cause"]) == (0, None)


class Tie:
    """Three weights add up to the threshold there, and to just over it here, in each sample."""

    def __init__(self, folder):
        w1 = two_layers.WEIGHTS["w1"].copy()
        w1[:3, 0] = [0.5, 0.25, 0.25 + 2e-7]
        self.program = compile_beside(two_layers.write(folder, w1=w1), "--probe", "first,readout")
        self.inputs = INPUT.copy()
        self.inputs[:, 0] = np.arange(24) < 3
        w1[2, 0] = 0.25
        self.theirs = simulate(self.inputs, w1=w1)


@pytest.fixture(scope="module")
def tie(tmp_path_factory):
    return Tie(tmp_path_factory.mktemp("tie"))


@pytest.mark.parametrize("readout", ["steps", "layers", "sum", "mean", "max"])
def test_each_tie_is_excused(tie, files, readout):
    theirs, options = tie.theirs["readout"], ["--allow-ties"]
    if readout == "layers":
        theirs = {name: tie.theirs[name] for name in ("first", "readout")}
    elif readout != "steps":
        theirs, options = getattr(np, readout)(theirs, axis=1), [*options, "--readout", readout]
    verdict = run_json(tie.program, "compare", *files(theirs, tie.inputs), *options)
    assert verdict["samples_excused"] > 0


def test_a_tie_excuses_no_other_sample_and_no_later_fault(tie, files):
    layers = {name: tie.theirs[name].copy() for name in ("first", "readout")}
    layers["readout"][10, 30:] = layers["readout"][10, :29:-1].copy()
    layers["first"][11, 35, 4] = 1 - layers["first"][11, 35, 4]
    operands = files(layers, tie.inputs)
    verdict = run_json(tie.program, "compare", *operands, "--allow-ties", status=1)
    assert (verdict["samples_matching"], verdict["samples_excused"]) == (10, 10)
    assert (verdict["first_difference"]["sample"], verdict["cause"]) == (10, None)


def test_close_sums_excuse_nothing(plain, files):
    theirs = OUTPUT.copy()
    theirs[2, 10, 1] += 0.01
    theirs[3] = np.roll(OUTPUT[3], 1, axis=0)
    theirs[4] = OUTPUT[4, ::-1]
    verdict = run_json(plain, "compare", *files(theirs), "--allow-ties", status=1)
    assert (verdict["samples_matching"], verdict["classes_matching"]) == (9, 12)


def test_a_reversed_ramp_fails(compiled, files):
    ramp = np.arange(28, dtype=np.float32).reshape(1, 4, 7)
    program = compiled(MODELS / "pass_through.mlir")
    verdict = run_json(program, "compare", *files(ramp[:, ::-1], ramp), "--allow-ties", status=1)
    assert (verdict["samples_matching"], verdict["classes_matching"]) == (0, 1)


def test_a_shift_fails_even_where_one_tie_would_cause_it(tmp_path, files):
    body = """%y = snn.if "n" %x threshold(4.0) reset(zero, immediate)
        : <1 x spikes> -> <1 x spikes>"""
    program = compile_beside(write_model(tmp_path, "1 x spikes", "1 x spikes", body))
    for steps, status in [(12, 1), (7, 0)]:
        inputs = np.ones((1, steps, 1), np.uint8)
        earlier = np.roll(infer(program, inputs), -1, axis=1)
        run(program, "compare", *files(earlier, inputs), "--allow-ties", status=status)


def test_a_shift_fails_even_where_every_spike_is_a_tie(tmp_path, files):
    body = """%y = snn.if "n" %x threshold(2.0) fire(ge) reset(subtract, immediate)
        : <2 x spikes> -> <2 x spikes>"""
    program = compile_beside(write_model(tmp_path, "2 x spikes", "2 x spikes", body))
    inputs = np.tile(np.uint8([1, 0]), (2, 201, 1))
    operands = files(delayed(infer(program, inputs)), inputs)
    verdict = run_json(program, "compare", *operands, "--allow-ties", status=1)
    assert verdict["samples_matching"] == 0


@pytest.mark.parametrize("convention", ["fire=ge", "reset=subtract", "v_min=0"])
def test_a_wrong_convention_is_not_excused_in_a_network_full_of_ties(compiled, convention):
    case = Case("norse_if_ties")
    program = compiled(case.model, *case.options(), "--set", convention)
    verdict = run_json(program, "compare", case.input, case.expected, "--allow-ties", status=1)
    assert verdict["samples_excused"] == 0
