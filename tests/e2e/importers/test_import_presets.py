"""A preset takes what its exporter writes, and refuses a file that it would compute wrongly."""

import json

import numpy as np
import pytest
from cases import ALL_CASES, EXPORTS, Case
from importing import NIR, STANDARD, counts, lif, series, sets
from nir_files import chain, node, write_nir
from programs import SNNCC, reference, run_json, snncc

X = counts(3)
STEPS = np.array([2.0, 5.0, 20.0])  # Time constants, in steps.
SPIKINGJELLY = ["spikingjelly_if", "spikingjelly_lif", "spikingjelly_v_reset"]


def layer(neuron):
    return chain(3, 3, hidden=neuron)


def integrator(r, **fields):
    return node("IF", r=r, v_threshold=1.0, **fields)


def cuba(tau, r):
    return node("CubaLIF", tau_mem=tau, tau_syn=tau, r=r, v_leak=0.0, v_threshold=1.0)


def compiles(folder, root, *options):
    model = write_nir(folder / "net.nir", root)
    snncc(model, "--emit", "weights", "-o", folder / "net.snnw", *options)


# A neuron, and the presets that take it.
WRITTEN = [
    (lif(tau=STEPS * 1e-4, r=STEPS), "snntorch spikingjelly"),
    (cuba(STEPS * 1e-4, STEPS), "snntorch spikingjelly"),
    (lif(tau=STEPS * 1e-3, r=STEPS), ""),
    (lif(tau=STEPS, r=1 - 1 / STEPS), "spyx-0.1 spyx-1"),
    (lif(tau=STEPS * 1e-3, r=1), "norse spikingjelly"),
    (lif(tau=STEPS * 1e-4, r=1), "spikingjelly"),
    (lif(tau=STEPS * 1e-5, r=1), ""),
    (lif(tau=[0.01, 0.02, 3], r=1), "norse spikingjelly"),
    (lif(tau=STEPS, r=1), "sinabs"),
    (lif(tau=[0.3, 5, 9], r=1), "sinabs"),
    (lif(tau=STEPS * 1e-4, r=[2, 5, 21]), ""),
    (cuba(STEPS * 1e-3, STEPS * np.exp(-1 / STEPS)), "rockpool"),
    (integrator(1), "snntorch spyx-0.1 spyx-1 norse sinabs rockpool"),
    (integrator(1e4), "spikingjelly"),
    (integrator(1e3), ""),
    # The presets' pages tell users to add these by hand.
    (node("LI", tau=STEPS, r=1, v_leak=0), "spyx-0.1 spyx-1 sinabs"),
    (node("LI", tau=STEPS, r=STEPS, v_leak=0), "spyx-0.1 spyx-1"),
    (cuba(STEPS, 1), "sinabs"),
    (cuba(STEPS, STEPS), "sinabs"),
]
PRESETS = ["snntorch", "spyx-0.1", "spyx-1", "norse", "sinabs", "rockpool", "spikingjelly"]


@pytest.mark.parametrize(("neuron", "fitting"), WRITTEN)
def test_r_and_tau(workbench, neuron, fitting):
    listed = f"fit {', '.join(fitting.split()) or "no framework's default layers"};"
    for preset in PRESETS:
        if preset in fitting.split():
            compiles(workbench.folder, layer(neuron), "--from", preset)
        else:
            workbench.refuses(layer(neuron), "--from", preset, naming=["'hidden'", listed, "dt="])


@pytest.mark.parametrize("name", ALL_CASES)
def test_each_case_is_taken_under_its_preset(name, tmp_path):
    case = Case(name)
    preset = case.facts["semantics"]["preset"]
    snncc(case.model, "--from", preset, "--emit", "weights", "-o", tmp_path / "net.snnw")


@pytest.mark.parametrize(
    ("root", "preset", "cause", "overrules", "does_not"),
    [
        (layer(lif()), "snntorch", "'r' 2", ["dt=1", "hidden:v_gain=one"], "if_gain=r"),
        (layer(integrator(2)), "norse", "'r' 2", ["dt=1e-3", "IF:if_gain=r"], "v_gain=one"),
        (
            layer(integrator(1, v_reset=[0, 0.5, 0])),
            "sinabs",
            "'v_reset'",
            ["reset=subtract", "hidden:reset=zero"],
            "dt=1",
        ),
        (
            layer(node("Delay", delay=[0, 0.001, 0.5])),
            "sinabs",
            "0 steps",
            ["dt=1", "dt=1e-3"],
            "reset=zero",
        ),
        (
            layer(cuba(STEPS, 1 - 1 / STEPS)),
            "spyx-0.1",
            "twice",
            ["reset_timing=delayed"],
            "fire=gt",
        ),
        (
            layer(integrator(1, v_reset=0.5)),
            "norse",
            "v_start",
            ["v_start=reset", "v_start=leak"],
            "fire=gt",
        ),
        (
            series((2, 5, 5), hidden=node("SumPool2d", kernel_size=2, padding=1)),
            "spyx-1",
            '"same"',
            ["dt=1"],
            "fire=gt",
        ),
    ],
)
def test_the_user_overrules(workbench, root, preset, cause, overrules, does_not):
    workbench.refuses(root, "--from", preset, "--set", does_not, naming=["'hidden'", cause])
    semantics = workbench.folder / "semantics.json"
    for setting in overrules:
        compiles(workbench.folder, root, "--from", preset, "--set", setting)
        key, value = setting.split(":")[-1].split("=")
        semantics.write_text(json.dumps({"preset": preset, key: value}))
        compiles(workbench.folder, root, "--semantics", semantics)


def test_a_setting_overrules_only_in_its_scope(workbench):
    root = chain(3, 3, a=lif(), b=lif())
    message = workbench.refuses(root, "--from", "norse", "--set", "a:v_gain=one", naming=["'b'"])
    assert "'a'" not in message


@pytest.mark.parametrize("delays", [[0, 0, 0], [0, 0.001, 0.6]])
def test_delays_that_keep_their_meaning(workbench, delays):
    output = workbench.output(layer(node("Delay", delay=delays)), X, "--from", "sinabs")
    np.testing.assert_array_equal(output[..., :2], X[..., :2])


@pytest.mark.parametrize("name", SPIKINGJELLY)
def test_spikingjelly(workbench, name):
    model, inputs, expected = (
        EXPORTS / name / file for file in ("model.nir", "input.npy", "expected.npy")
    )
    workbench.refuses(model, "--from", "snntorch", naming=["'_1'", "fit spikingjelly;"])
    options = run_json(SNNCC, "identify", model, inputs, expected)["options"][0]
    assert options[:2] == ["--from", "spikingjelly"]
    assert "--set" not in options
    np.testing.assert_array_equal(reference(model, inputs, "--exact", *options), np.load(expected))


def test_if_gain(workbench):
    root, one = chain(1, 1, n=node("I", r=3)), np.ones((1, 1, 1))
    halves = ["--from", "nir", "--set", "dt=0.5"]
    workbench.refuses(root, *halves, naming=["'n'", "if_gain=r_dt", "if_gain=r "])
    assert workbench.output(root, one, *halves, "--set", "if_gain=r").item() == 3
    assert workbench.output(root, one, *halves, "--set", "if_gain=r_dt").item() == 1.5
    assert workbench.output(root, one, *NIR).item() == 3
    semantics = workbench.folder / "semantics.json"
    semantics.write_text(json.dumps(STANDARD))
    assert workbench.output(root, one, "--semantics", semantics).item() == 3


@pytest.mark.parametrize(
    ("fields", "settings", "start"),
    [
        ({"v_reset": -0.5}, [], 0.25),
        ({"v_reset": -0.5}, ["v_start=reset"], -0.5),
        ({"v_reset": -0.5}, ["v_start=reset", "reset=subtract"], -0.5),
        ({}, ["v_start=reset"], 0),
    ],
)
def test_v_start(workbench, fields, settings, start):
    root = chain(1, 1, n=lif(v_leak=0.25, **fields))
    options = [*NIR, *sets(*settings), "--output-from", "n.v"]
    assert workbench.output(root, np.zeros((1, 1, 1)), *options).item() == (start + 0.25) / 2
