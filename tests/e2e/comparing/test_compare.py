"""`compare` finds where outputs and layers differ."""

import numpy as np
import pytest
from programs import refusal, run, run_json
from two_layers import INPUT, LAYERS, OUTPUT, SPIKES, changed, saved, simulate, swapped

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


def test_layers_without_the_output_say_nothing_of_it(probed, files):
    assert run(probed, "compare", *files(SPIKES)).stdout.startswith("the layers agree; ")
    assert not run_json(probed, "compare", *files(SPIKES))["output_checked"]
    assert run_json(probed, "compare", *files(LAYERS))["output_checked"]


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
