"""`compare` finds where outputs and layers differ, and `--record` writes the layers."""

import numpy as np
import pytest
import two_layers
from cases import SPYX_SHD, Case
from handwritten import compile_beside, delayed, write_model
from numpy.testing import assert_allclose
from programs import infer, refusal, run, run_json
from two_layers import INPUT, PROBES, changed, saved, simulate

LAYERS = simulate()
OUTPUT = LAYERS["readout"]
SPIKES = {name: LAYERS[name] for name in ("first", "second")}


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    return compile_beside(two_layers.write(tmp_path_factory.mktemp("probed")), "--probe", PROBES)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return compile_beside(two_layers.write(tmp_path_factory.mktemp("plain")))


@pytest.fixture
def files(tmp_path):
    """The operands of `compare`."""
    return lambda expected, x=INPUT: (saved(tmp_path / "x", x), saved(tmp_path / "y", expected))


def cause_of(program, *arguments):
    return run_json(program, "compare", *arguments, status=1)["cause"]


def swapped(array):
    return array.swapaxes(0, 1)


# Recording


@pytest.mark.parametrize("options", [[], ["--batch", 5, "--chunk", 7]])
@pytest.mark.parametrize("layout", ["btf", "tbf"])
def test_record_writes_each_probe(probed, layout, options, tmp_path):
    arrange = swapped if layout == "tbf" else np.asarray
    command = [saved(tmp_path / "x", arrange(INPUT)), "--layout", layout, *options]
    run(probed, "run", *command, "--record", tmp_path / "layers.npz")
    recorded = np.load(tmp_path / "layers.npz")
    assert sorted(recorded) == sorted(LAYERS)
    for name, values in LAYERS.items():
        assert_allclose(recorded[name], arrange(values), atol=1e-5, strict=True)
    assert run_json(probed, "compare", *command, tmp_path / "layers.npz")["max_abs_error"] == 0


def test_record_without_probes_says_how_to_get_them(plain, tmp_path):
    command = [plain, "run", saved(tmp_path / "x", INPUT), "--record", tmp_path / "layers.npz"]
    refusal(*command, naming=["layers.npz", "--probe all"])
    assert not (tmp_path / "layers.npz").exists()


def test_no_file_is_written_over_another(probed, files, tmp_path):
    inputs, layers = files(LAYERS)
    refusal(probed, "compare", inputs, layers, "--record", layers, naming=["expected", "--record"])
    refusal(probed, "compare", inputs, layers, "--report", inputs, naming=["input", "--report"])
    both = ["-o", tmp_path / "out", "--record", tmp_path / "out"]
    refusal(probed, "run", inputs, *both, naming=["the recording would overwrite the output"])


def test_info_lists_the_probes(probed, plain):
    probes = run_json(probed, "info")["probes"]
    assert probes.keys() == LAYERS.keys()
    assert probes["second.v"] == {"kind": "real", "shape": [11]}
    assert "'first' [18] spikes" in run(probed, "info").stdout
    assert run_json(plain, "info")["probes"] == {}


# Layers


def test_layers_that_agree_have_no_cause(probed, files):
    verdict = run_json(probed, "compare", *files(LAYERS))
    assert (verdict["cause"], verdict["first_difference"]) == (None, None)
    assert verdict["classes_matching"] == 12
    matching = {layer["name"]: layer["samples_matching"] for layer in verdict["layers"]}
    assert matching == dict.fromkeys(LAYERS, 12)
    assert "cause" not in run(probed, "compare", *files(LAYERS)).stdout


@pytest.mark.parametrize("options", [[], ["--batch", 5, "--chunk", 7]])
@pytest.mark.parametrize(("weights", "layer"), [("w1", "first"), ("w2", "second")])
def test_a_changed_weight_is_found_where_a_simulation_finds_it(
    probed, files, weights, layer, options
):
    theirs = simulate(**changed(weights, 3, 7, by=0.3))
    step, sample, index = np.argwhere(swapped(theirs[layer] != LAYERS[layer]))[0].tolist()
    # The file's order is not the network's.
    operands = files({name: theirs[name] for name in ("readout", "second", "first")})

    verdict = run_json(probed, "compare", *operands, *options, status=1)
    assert verdict["first_difference"] == {
        "layer": layer,
        "sample": sample,
        "step": step,
        "index": 7,
        "actual": LAYERS[layer][sample, step, index],
        "expected": theirs[layer][sample, step, index],
    }
    assert verdict["cause"] is None
    for agreement in verdict["layers"][:2]:
        differs = theirs[agreement["name"]] != LAYERS[agreement["name"]]
        assert agreement["values_differing"] == differs.sum()
        assert agreement["samples_matching"] == 12 - differs.any(axis=(1, 2)).sum()
    text = run(probed, "compare", *operands, status=1).stdout
    assert f"'{layer}', sample {sample}, step {step}, index 7" in text


def test_the_earliest_step_comes_first_and_then_the_layer_upstream(probed, files):
    theirs = {name: values.copy() for name, values in SPIKES.items()}
    for name, sample, step in [("first", 0, 30), ("second", 1, 20), ("first", 9, 20)]:
        theirs[name][sample, step, 2] = 1 - theirs[name][sample, step, 2]
    first = run_json(probed, "compare", *files(theirs), status=1)["first_difference"]
    assert (first["layer"], first["sample"], first["step"]) == ("first", 9, 20)


def test_the_neurons_state_is_shown_where_it_is_probed(probed, files):
    theirs = LAYERS["second"].copy()
    theirs[4, 9, 5] = 1 - theirs[4, 9, 5]
    verdict = run_json(probed, "compare", *files({"second": theirs}), status=1)
    before, after = LAYERS["second.v"][4, 8:10, 5]
    assert verdict["state"] == {
        "second.v": pytest.approx({"before": before, "after": after}, abs=1e-5)
    }
    assert verdict["classes_matching"] is None


def test_the_output_goes_beside_layers_or_alone_under_any_name(probed, files):
    assert run_json(probed, "compare", *files(SPIKES | {"output": OUTPUT}))["classes_matching"]
    assert "'scores' for the output" in run(probed, "compare", *files({"scores": OUTPUT})).stderr


@pytest.mark.parametrize(
    ("arrays", "naming"),
    [
        (SPIKES | {"third": OUTPUT}, ["'third'", "'first'", "'second.v'"]),
        ({"frist": SPIKES["first"]}, ["'frist'", "'first'", "--probe"]),
        ({"first": SPIKES["second"]}, ["'first'", "[12, 40, 11]", "[12, 40, 18]"]),
        (SPIKES | {"second": swapped(SPIKES["second"])}, ["'second'", "swapped"]),
        ({}, ["y.npz"]),
    ],
)
def test_bad_layers(probed, files, arrays, naming):
    refusal(probed, "compare", *files(arrays), naming=naming)


def test_layers_need_probes(plain, files):
    refusal(plain, "compare", *files(SPIKES), naming=["'first'", "no probes", "--probe all"])
    refusal(plain, "compare", *files({"first": SPIKES["first"]}), naming=["--probe all", "[4]"])


# Causes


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
        *(OUTPUT + 0.5, OUTPUT[::-1], OUTPUT + spike, spike, OUTPUT * 0, OUTPUT * np.nan),
    ]
    for theirs in others:
        assert cause_of(plain, *files(theirs)) is None
        assert cause_of(plain, *files(theirs.sum(axis=1))) is None


def test_the_one_sample_that_spyx_rounds_otherwise_is_a_tie(shd):
    operands = [SPYX_SHD / "full_packed.npy", SPYX_SHD / "full_sums.npy", "--packed", "time"]
    verdict = run_json(shd, "compare", *operands, status=1)
    assert (verdict["samples_matching"], verdict["cause"]["kind"]) == (639, "tie")


@pytest.mark.parametrize("convention", ["reset=subtract", "v_min=0"])
def test_a_network_full_of_ties_is_not_blamed_on_them(compiled, convention):
    case = Case("norse_if_ties")
    program = compiled(case.model, *case.options(), "--set", convention)
    assert cause_of(program, case.input, case.expected) is None


# The looser rule


def test_allow_ties_takes_sums_within_two_percent_of_the_same_class(plain, files):
    sums = OUTPUT[2].sum(axis=0)

    def verdict(index, extra, status):
        theirs = OUTPUT.copy()
        theirs[2, 10, index] += extra
        run(plain, "compare", *files(theirs), status=1)
        return run_json(plain, "compare", *files(theirs), "--allow-ties", status=status)

    unit = np.abs(sums).max() / 100
    passed = verdict(sums.argmax(), 1.5 * unit, status=0)
    assert (passed["samples_matching"], passed["samples_excused"]) == (12, 1)
    assert (passed["first_difference"], passed["cause"]) == (None, None)
    assert verdict(sums.argmax(), 2.5 * unit, status=1)["samples_matching"] == 11


def test_allow_ties_bounds_hidden_layers_too(probed, files):
    hidden = SPIKES["first"].copy()
    hidden[0, 5, :2] = 1 - hidden[0, 5, :2]
    hidden[1] = 1 - hidden[1]
    operands = files({"first": hidden, "readout": OUTPUT})
    verdict = run_json(probed, "compare", *operands, "--allow-ties", status=1)
    assert (verdict["samples_matching"], verdict["samples_excused"]) == (11, 1)


def test_allow_ties_refuses_another_class(files, tmp_path):
    twins = np.repeat(np.abs(two_layers.WEIGHTS["w3"][:, :1]), 4, axis=1)
    program = compile_beside(two_layers.write(tmp_path, w3=twins))
    theirs = simulate(w3=twins)["readout"]
    theirs[2, 10, 3] += 0.01
    verdict = run_json(program, "compare", *files(theirs), "--allow-ties", status=1)
    assert verdict["samples_matching"] == verdict["classes_matching"] == 11


# A range of samples


@pytest.mark.parametrize("held", [slice(None), slice(4, 9)], ids=["all", "range"])
def test_samples_selects_from_expected_values_and_labels(probed, files, held, tmp_path):
    theirs = OUTPUT.copy()
    theirs[[1, 6], 13, 2] += 1
    labels = OUTPUT.sum(axis=1).argmax(axis=1)
    labels[[0, 8]] = 3 - labels[[0, 8]]
    options = ["--samples", "4:9", "--labels", saved(tmp_path / "labels", labels[held])]
    inputs, expected = files(theirs[held])

    verdict = run_json(probed, "compare", inputs, expected, *options, status=1)
    assert (verdict["samples"], verdict["samples_matching"]) == (5, 4)
    assert verdict["first_difference"]["sample"] == 6
    scored = run_json(probed, "run", inputs, *options, "--record", tmp_path / "part.npz")
    assert scored["accuracy"] == verdict["accuracy"] == 0.8
    assert (np.load(tmp_path / "part.npz")["first"] == SPIKES["first"][4:9]).all()


def test_an_event_file_brings_its_labels_and_notes(plain, files, tmp_path):
    sample, step, channel = np.nonzero(INPUT)
    labels = OUTPUT[:, :30].sum(axis=1).argmax(axis=1)
    labels[5] = 3 - labels[5]
    events = {"t": step * 1000, "x": channel, "offsets": np.searchsorted(sample, np.arange(13))}
    options = ["--binning", "step=0.001,steps=30", "--samples", "4:8"]
    inputs, expected = files(OUTPUT[:, :30], events | {"labels": labels})

    assert run_json(plain, "compare", inputs, expected, *options)["accuracy"] == 0.75
    result = run(plain, "run", inputs, *options)
    assert result.stdout == "accuracy: 75% (3 of 4)\n"
    assert f"{INPUT[4:8, 30:].sum()} " in result.stderr
    foreign = run(plain, "run", saved(tmp_path / "x", events | {"labels": labels + 4}), *options)
    assert "not scored" in foreign.stderr
    assert len(foreign.stdout.split()) == 4
