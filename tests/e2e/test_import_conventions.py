"""How a NIR neuron's fields, a preset, --semantics and --set make its equations."""

import json

import numpy as np
import pytest
from cases import CASES, Case
from equations import simulate
from importing import NIR, counts, eighths, lif, linear
from nir_files import chain, node

X = counts(3)
FIELDS = {
    "tau": np.array([2.0, 5.0, 9.0]),
    "tau_mem": np.array([3.0, 4.0, 7.0]),
    "tau_syn": np.array([1.5, 2.5, 6.0]),
    "r": np.array([0.7, 1.9, 2.3]),
    "w_in": np.array([1.1, 0.6, 1.7]),
    "v_leak": np.array([0.1, -0.2, 0.0]),
    "v_threshold": np.array([0.45, 0.8, 1.3]),
    "v_reset": np.array([-0.3, 0.2, 0.0]),
}
FIELDS_OF = {
    "I": "r",
    "LI": "tau r v_leak",
    "IF": "r v_threshold v_reset",
    "LIF": "tau r v_leak v_threshold v_reset",
    "CubaLI": "tau_mem tau_syn r w_in v_leak",
    "CubaLIF": "tau_mem tau_syn r w_in v_leak v_threshold v_reset",
}
STANDARD = {
    "dt": 0.5,
    "decay": "euler",
    "v_gain": "nir",
    "i_gain": "nir",
    "fire": "gt",
    "reset": "zero",
    "reset_timing": "immediate",
    "output_delay": 0,
    "v_min": None,
    "weight_layout": "out_in",
    "subgraph_input": "as_written",
    "flatten_order": "chw",
}


def expected_output(fields, rules):
    def decay_and_gain(tau, resistance, rule):
        rate = rules["dt"] / tau
        decay = np.exp(-rate) if rules["decay"] == "exp" else np.clip(1 - rate, 0, 1)
        return decay, {"nir": resistance * (1 - decay), "one": 1, "decay": decay}[rule]

    terms = {"gain": fields["r"]}
    if "v_leak" in fields:
        tau = fields.get("tau", fields.get("tau_mem"))
        terms["decay"], terms["gain"] = decay_and_gain(tau, fields["r"], rules["v_gain"])
        terms["v_leak"] = fields["v_leak"]
    if "tau_syn" in fields:
        current = decay_and_gain(fields["tau_syn"], fields.get("w_in", 1), rules["i_gain"])
        terms["current_decay"], terms["current_gain"] = current
    if "v_threshold" in fields:
        terms |= {"threshold": fields["v_threshold"], "v_reset": fields.get("v_reset", 0)}
        terms["v_min"] = -np.inf if rules["v_min"] is None else rules["v_min"]
    firing = [rules[key] for key in ("fire", "reset", "reset_timing", "output_delay")]
    return simulate(X.astype(float), *firing, **terms)


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def semantics(workbench, contents):
    path = workbench.folder / "semantics.json"
    path.write_text(contents if isinstance(contents, str) else json.dumps(contents))
    return "--semantics", path


@pytest.mark.parametrize("kind", FIELDS_OF)
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"decay": "exp", "v_gain": "decay", "fire": "multi", "reset": "subtract"},
        {"v_gain": "one", "i_gain": "decay", "reset_timing": "delayed", "output_delay": 1},
        {"i_gain": "one", "fire": "ge", "reset_timing": "guarded", "v_min": 0.15},
    ],
    ids=["standard", "multi", "delayed", "guarded"],
)
def test_neuron(workbench, kind, changes):
    fields = {name: FIELDS[name] for name in FIELDS_OF[kind].split()}
    options = sets("dt=0.5", *(f"{key}={value}" for key, value in changes.items()))
    output = workbench.output(chain(3, 3, n=node(kind, **fields)), X, "--from", "nir", *options)
    assert output.any()
    np.testing.assert_allclose(output, expected_output(fields, STANDARD | changes), rtol=1e-6)


@pytest.mark.parametrize("shape", [(), (1,), (1, 3)])
def test_broadcast_and_absent_fields(workbench, shape):
    fields = {"tau_mem": 3.0, "tau_syn": 2.0, "r": 4.0, "v_leak": 0.1, "v_threshold": 1.5}
    neuron = node("CubaLIF", **{name: np.full(shape, value) for name, value in fields.items()})
    # NIR gives the Output the shape of the neuron's fields.
    root = chain(3, shape[-1] if shape else 1, fc=linear(np.eye(3)), n=neuron)
    expected = expected_output(fields, STANDARD | {"dt": 1})
    np.testing.assert_array_equal(workbench.output(root, X, *NIR), expected)


@pytest.mark.parametrize("name", sorted(path.parent.name for path in CASES.glob("*/case.json")))
def test_preset_fits_its_case_and_gives_its_output(workbench, name):
    case = Case(name)
    stated = case.facts["semantics"]
    listing, fitting, advice = workbench.refuses(case.model, naming=["--from"]).splitlines()[1:]
    assert "snncc identify" in advice
    assert listing.endswith("snntorch, spyx-0.1, spyx-1, norse, sinabs, rockpool, nir")
    assert stated["preset"] in fitting
    assert "," not in fitting or name == "norse_if_ties", "only IF neurons leave no mark"

    options = ["--from", stated["preset"], "--input", "real"]
    if name == "snntorch_conv_avgpool":  # It was not built with the default reset.
        options += ["--set", "reset=zero", "--set", "reset_timing=immediate"]
    inputs = np.load(case.input)
    by_name = {
        scope: rules for scope, rules in stated["overrides"].items() if scope not in FIELDS_OF
    }
    options += semantics(workbench, {"overrides": by_name})
    case.check(workbench.output(case.model, inputs, *options))


def integrator():
    """With dt = 1 its first output is its gain: 1 for `one`, 3/4 for `decay`, 1/2 for `nir`."""
    return node("LI", tau=4.0, r=2.0, v_leak=0.0)


def gain_with(workbench, *options, warns=False):
    """The product of the gains of "a", "sub/a" and "sub/b"."""
    sub = chain(1, 1, a=integrator(), b=integrator())
    root = chain(1, 1, a=integrator(), sub=sub)
    return workbench.output(root, np.ones((1, 1, 1)), *options, warns=warns).item()


@pytest.mark.parametrize(
    ("settings", "gain"),
    [
        ([], 1),
        (["v_gain=nir"], 1 / 8),
        (["LI:v_gain=nir"], 1 / 8),
        (["a:v_gain=nir"], 1 / 2),
        (["/a:v_gain=nir"], 1 / 2),
        (["b:v_gain=nir"], 1 / 2),
        (["sub:v_gain=nir"], 1 / 4),
        (["sub:v_gain=nir", "sub/a:v_gain=decay"], 3 / 8),
        (["v_gain=decay", "v_gain=nir"], 1 / 8),
    ],
)
def test_scopes(workbench, settings, gain):
    # The preset's own override, LI:v_gain=one, gives way to each of these.
    assert gain_with(workbench, "--from", "sinabs", *sets("decay=euler", *settings)) == gain


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (["a:v_gain=one", "v_gain=nir"], "later setting"),
        (["a:reset=zero"], "no node"),
        (["CubaLIF:v_gain=one"], "no node"),
    ],
)
def test_setting_without_effect(workbench, settings, reason):
    assert gain_with(workbench, *NIR, *sets(*settings), warns=True) == 1 / 8
    assert f"'{settings[0]}' has no effect" in workbench.warnings
    assert reason in workbench.warnings


@pytest.mark.parametrize(
    ("contents", "gain"),
    [
        (STANDARD | {"dt": 1}, 1 / 8),
        ({"notes": "", "semantics": STANDARD | {"dt": 1.0, "output_delay": 1.0}}, 1 / 8),
        ({"preset": "sinabs", "decay": "euler"}, 1),
        ({"preset": "sinabs", "decay": "euler", "overrides": {"a": {"v_gain": "nir"}}}, 1 / 2),
        (STANDARD | {"preset": "sinabs", "dt": 1, "overrides": {}}, 1 / 8),
        (
            {
                "preset": "nir",
                "dt": 1,
                "overrides": {
                    "b": {"v_gain": "nir"},
                    "sub": {"v_gain": "decay"},
                    "LI": {"v_gain": "one"},
                },
            },
            3 / 8,
        ),
        ('\ufeff{\r\n"preset": "nir",\r\n"dt": 1\r\n}', 1 / 8),
    ],
)
def test_semantics(workbench, contents, gain):
    assert gain_with(workbench, *semantics(workbench, contents)) == gain


def test_set_beats_semantics(workbench):
    options = semantics(workbench, STANDARD | {"dt": 1, "overrides": {"LI": {"v_gain": "decay"}}})
    assert gain_with(workbench, *options, "--set", "v_gain=one") == 1


def test_input_kinds(workbench):
    root = chain(1, 1, fc=linear([[2]]))
    half, two = np.full((1, 1, 1), 0.5), np.full((1, 1, 1), 2)
    assert workbench.output(root, two, *NIR).item() == 4
    workbench.refuses(root, *NIR, inputs=half, naming=["counts"])
    workbench.refuses(root, *NIR, "--input", "spikes", inputs=two, naming=["spikes"])
    real = semantics(workbench, {"input": "real", "semantics": STANDARD})
    assert workbench.output(root, half, *real).item() == 1
    workbench.refuses(root, *real, "--input", "counts", inputs=half, naming=["counts"])


def test_infinite_real_input(workbench):
    inputs = np.array([[-np.inf], [np.inf]])
    output = workbench.output(linear([[1]]), inputs, *NIR, "--input", "real")
    assert output.ravel().tolist() == [-np.inf, np.inf]


def test_weight_layout(workbench):
    weight = eighths(3, 2)
    root = chain(3, 2, fc=linear(weight))
    output = workbench.output(root, X, *NIR, "--set", "weight_layout=in_out")
    np.testing.assert_array_equal(output, X @ weight)
    assert workbench.refuses(root, *NIR, naming=[]).splitlines()[:2] == [
        f"{workbench.folder}/net.nir: error: node 'fc' takes 2 inputs, but 'input' gives 3",
        "  note: 'fc' has weight [3, 2], read as [out, in]; see --set weight_layout",
    ]


@pytest.mark.parametrize(
    ("options", "causes"),
    [
        (["--from", "nir"], ["--set dt="]),
        (["--from", "brian"], ["'brian'", "rockpool"]),
        (["--set", "dt=1"], ["--from", "--semantics"]),
        ([*NIR, "--weights", "w.npz"], ["--weights", ".mlir"]),
        ([*NIR, "--set", "rest=zero"], ["'rest'", "closest is 'reset'", "v_min"]),
        ([*NIR, "--set", "reset=halve"], ["'halve'", "subtract, zero"]),
        ([*NIR, "--set", "dt=0"], ["above 0"]),
        ([*NIR, "--set", "dt=1ms"], ["'1ms'"]),
        ([*NIR, "--set", "v_min=nan"], ["finite"]),
        ([*NIR, "--set", "reset"], ["KEY=VALUE"]),
        ([*NIR, "--set", "hiden:reset=zero"], ["'hiden'", "closest is 'hidden'", "'LIF'"]),
    ],
)
def test_bad_option(workbench, options, causes):
    workbench.refuses(chain(1, 1, hidden=lif()), *options, naming=["net.nir", *causes])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ('{"dt": 1,}', "line 1"),
        ('{"preset": "norse", "dt": 1, "dt": 2}', "'dt' twice"),
        ("[" * 100_000, "nested"),
        ([], "object"),
        ({"dt": 1}, "'decay'"),
        ({"preset": "brian"}, "'brian'"),
        ({"preset": "norse", "rest": "zero"}, "'rest'"),
        ({"preset": "norse", "reset": 1}, "subtract"),
        ({"preset": "norse", "overrides": {"hiden": {}}}, "'hidden'"),
        ({"preset": "norse", "overrides": {"hidden": "zero"}}, "object"),
        ({"semantics": STANDARD, "input": "bits"}, "'bits'"),
    ],
    ids=range(11),
)
def test_bad_semantics(workbench, contents, cause):
    options = semantics(workbench, contents)
    workbench.refuses(chain(1, 1, hidden=lif()), *options, naming=[options[1], cause])


def test_two_presets(workbench):
    options = semantics(workbench, {"preset": "norse"})
    workbench.refuses(lif(), *options, "--from", "sinabs", naming=["norse", "sinabs"])


@pytest.mark.parametrize(
    ("bad", "options", "cause"),
    [
        (lif(v_leak=[0, np.nan]), [], "'v_leak' of node 'n' is NaN at [1]"),
        (lif(v_threshold=[1, 1e39]), [], "'v_threshold' of node 'n' is 1e+39 at [1]"),
        (lif(tau=[2, np.inf], r=[2, np.inf]), [], "'r' inf and 'tau' inf at [1]"),
        (lif(tau=-1e-3), ["--set", "decay=exp"], "'tau' of node 'n' is -0.001"),
        (node("IF", r=np.inf, v_threshold=1), [], "'r' of node 'n' is inf"),
        (linear([[1, np.inf], [0, 0]]), [], "'weight' of node 'n' is inf at [0, 1]"),
        (node("Affine", weight=np.eye(2), bias=[-np.inf, 0]), [], "'bias' of node 'n' is -inf"),
    ],
)
def test_bad_number(workbench, bad, options, cause):
    workbench.refuses(chain(2, 2, n=bad), *NIR, *options, naming=[cause])


def test_clipped_betas_draw_no_warning(workbench):
    r = np.array([np.inf, 1 / (1 - 1.03), 1 / (1 + 0.1)])
    output = workbench.output(lif(tau=1e-4 * r, r=r), X, "--from", "snntorch")
    expected = simulate(X * 1.0, "gt", "subtract", "delayed", decay=[1, 1, 0], threshold=1)
    np.testing.assert_array_equal(output, expected)


@pytest.mark.parametrize(
    ("neuron", "finding"),
    [
        (lif(tau=[2, 0.02, 2]), "above the time constant 'tau' of node 'n'"),
        (node("CubaLI", tau_mem=2, tau_syn=0.5, r=1, v_leak=0), "time constant 'tau_syn'"),
        (lif(v_threshold=np.inf), "'n' never fires"),
        (lif(tau=np.inf), "its gain is 0"),
        (lif(v_threshold=1e6), "never fires on inputs of up to one spike a step"),
    ],
)
def test_warning_that_points_to_the_preset(workbench, neuron, finding):
    workbench.output(chain(3, 3, n=neuron), X, *NIR, warns=True)
    assert finding in workbench.warnings
    assert "--from" in workbench.warnings
