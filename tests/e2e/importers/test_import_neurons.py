"""How a NIR neuron's fields make its equations, and which numbers are refused or warned of."""

import numpy as np
import pytest
from equations import simulate
from importing import NIR, STANDARD, counts, lif, linear, sets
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


@pytest.mark.parametrize("kind", FIELDS_OF)
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"decay": "exp", "v_gain": "decay", "fire": "multi", "reset": "subtract"},
        {"v_gain": "one", "i_gain": "decay", "reset_timing": "delayed", "output_delay": 1},
        {"i_gain": "one", "fire": "ge", "reset_timing": "guarded", "v_min": 0.15},
        {"reset": "none", "reset_timing": "guarded"},
    ],
    ids=["standard", "multi", "delayed", "guarded", "none"],
)
def test_neuron(workbench, kind, changes):
    fields = {name: FIELDS[name] for name in FIELDS_OF[kind].split()}
    options = sets("dt=0.5", "if_gain=r", *(f"{key}={value}" for key, value in changes.items()))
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
