"""`compare` names a cause of a difference where a test shows it, and only there."""

import numpy as np
import pytest
import two_layers
from cases import SPYX_SHD, Case
from handwritten import compile_beside, delayed, write_model
from programs import infer, run, run_json
from two_layers import INPUT, OUTPUT, SPIKES, changed, simulate, swapped


def cause_of(program, *arguments):
    return run_json(program, "compare", *arguments, status=1)["cause"]


@pytest.mark.parametrize("steps", [1, -1, 2])
def test_a_shift_is_named(plain, files, steps):
    cause = cause_of(plain, *files(np.roll(OUTPUT, steps, axis=1)))
    assert (cause["kind"], cause["steps"]) == ("shift", steps)


def test_a_shift_is_named_in_the_layer_where_it_begins(probed, files):
    operands = files(SPIKES | {"second": delayed(SPIKES["second"])})
    text = run(probed, "compare", *operands, status=1).stdout
    assert "the expected 'second' is ours, shifted one step later" in text


@pytest.mark.parametrize("factor", [2, -1, 1.01, 1e-6, 1e4])
def test_a_factor_is_named(plain, files, factor):
    cause = cause_of(plain, *files(OUTPUT * factor))
    assert (cause["kind"], cause["factor"]) == ("factor", pytest.approx(factor, rel=1e-4))


def test_a_factor_of_spikes_or_of_a_readout_is_named(probed, files):
    assert cause_of(probed, *files({"first": SPIKES["first"] / 1e-3}))["kind"] == "factor"
    assert "--readout mean" in cause_of(probed, *files(OUTPUT.mean(axis=1)))["advice"]


@pytest.mark.parametrize("steps", [40, 12], ids=["oblong", "square"])
@pytest.mark.parametrize("where", ["the expected file", "the input", "both files"])
def test_swapped_time_and_batch_are_named(plain, files, where, steps):
    x, y = INPUT[:, :steps], OUTPUT[:, :steps]
    x = x if where == "the expected file" else swapped(x)
    y = y if where == "the input" else swapped(y)
    cause = cause_of(plain, *files(y, x))
    assert cause["kind"] == "swap"
    assert f"time and batch are swapped: {where} ha" in cause["message"]


@pytest.mark.parametrize("probes", [[], ["--probe", "_1,_1.v,_3,_3.v"]], ids=["plain", "probed"])
def test_a_tie_of_the_firing_rule_is_named(compiled, probes):
    case = Case("norse_if_ties")
    program = compiled(case.model, *case.options(), "--set", "fire=ge", *probes)
    assert cause_of(program, case.input, case.expected)["kind"] == "tie"


@pytest.mark.parametrize("readout", ["steps", "sum"])
@pytest.mark.parametrize("layer", ["_1", "_3"])
def test_a_tie_in_one_layer_is_named(compiled, files, layer, readout):
    case = Case("norse_if_ties")
    program = compiled(case.model, *case.options(), "--set", f"{layer}:fire=ge")
    inputs, expected = np.load(case.input), np.load(case.expected)
    operands = files(expected if readout == "steps" else expected.sum(axis=1), inputs)
    assert cause_of(program, *operands)["kind"] == "tie"


def test_ties_of_neurons_without_weights_are_named(files, tmp_path):
    def compiled_at(threshold):
        body = f"""%y = snn.lif "n" %x decay(1.0) threshold({threshold}) reset(zero, immediate)
            : <24 x spikes> -> <24 x spikes>"""
        return compile_beside(write_model(tmp_path, "24 x spikes", "24 x spikes", body))

    at_two = infer(compiled_at(1.5), INPUT)
    program = compiled_at(2.0)
    assert cause_of(program, *files(at_two))["kind"] == "tie"

    # Every third input fires a neuron, so the fifth is its second tie, and the fourth is none.
    single = infer(program, INPUT)
    arrivals = np.flatnonzero(INPUT[0, :, 0])
    single[0, arrivals[4], 0] = 1
    assert cause_of(program, *files(single))["kind"] == "tie"
    single[0, arrivals[3:5], 0] = [1, 0]
    assert cause_of(program, *files(single)) is None


def test_a_tie_of_rounding_in_a_hidden_layer_is_named(files, tmp_path):
    """Three weights add up to the threshold there, and to just over it here."""
    w1 = two_layers.WEIGHTS["w1"].copy()
    w1[:3, 0] = [0.5, 0.25, 0.25 + 2e-7]
    inputs = INPUT.copy()
    inputs[5, 0] = np.arange(24) < 3
    program = compile_beside(two_layers.write(tmp_path, w1=w1))
    w1[2, 0] = 0.25
    operands = files(simulate(inputs, w1=w1)["readout"], inputs)
    verdict = run_json(program, "compare", *operands, status=1)
    assert (verdict["samples_matching"], verdict["cause"]["kind"]) == (11, "tie")


def test_no_cause_is_named_for_other_differences(plain, files):
    spike = np.zeros_like(OUTPUT)
    spike[3, 0, 1] = 1
    others = [
        *(simulate(**changed(w, 2, 3, by))["readout"] for w in ("w1", "w2") for by in (0.5, -1)),
        *(simulate(**changed("w3", 2, 3, by))["readout"] for by in (0.1, 1)),
        *(OUTPUT + 0.5, OUTPUT[::-1], OUTPUT + spike, spike, OUTPUT * np.nan),
    ]
    for theirs in others:
        assert cause_of(plain, *files(theirs)) is None
        assert cause_of(plain, *files(theirs.sum(axis=1))) is None


def test_the_advice_fits_the_kind_of_model(plain, compiled, files):
    def advice(program, *operands):
        return run(program, "compare", *operands, status=1).stdout.split("what to do")[1]

    written = advice(plain, *files(OUTPUT + 0.5))
    assert "--explain" in written
    assert "identify" not in written
    assert "output(previous)" in advice(plain, *files(delayed(OUTPUT)))

    case = Case("spyx1_recurrent")
    inputs, expected = np.load(case.input), np.load(case.expected)
    program = compiled(case.model, *case.options())
    assert "snncc identify" in advice(program, *files(expected[::-1], inputs))
    assert "output_delay=1" in advice(program, *files(delayed(expected), inputs))
    coarse = compiled(case.model, *case.options(), "--precision", "int8")
    assert "--precision exact" in advice(coarse, *files(expected[::-1], inputs))


def test_the_one_sample_that_spyx_rounds_otherwise_is_a_tie(shd):
    operands = [SPYX_SHD / "full_packed.npy", SPYX_SHD / "full_sums.npy", "--packed", "time"]
    verdict = run_json(shd, "compare", *operands, status=1)
    assert (verdict["samples_matching"], verdict["cause"]["kind"]) == (639, "tie")
    assert run_json(shd, "compare", *operands, "--allow-ties")["samples_excused"] == 1


@pytest.mark.parametrize("convention", ["reset=subtract", "v_min=0"])
def test_a_network_full_of_ties_is_not_blamed_on_them(compiled, convention):
    case = Case("norse_if_ties")
    program = compiled(case.model, *case.options(), "--set", convention)
    assert cause_of(program, case.input, case.expected) is None
