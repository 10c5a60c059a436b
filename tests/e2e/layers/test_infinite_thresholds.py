"""A neuron with an infinite threshold never fires, and its voltage stays a number."""

import itertools

import numpy as np
import pytest
from equations import simulate
from everywhere import exact_everywhere
from handwritten import compile_beside, write_model
from programs import assert_same_bytes, infer, reference, snncc

WIDTH = 5
SOME = np.array([1.0, np.inf, 0.75, np.inf, 1.5])
FRAME = f"<{WIDTH} x f32>"
X = np.random.default_rng(0).integers(-4, 9, (2, 20, WIDTH)) / 4
RESETS = [*itertools.product(["subtract", "zero"], ["delayed", "immediate", "guarded"]), ("none",)]


def write_layers(folder, layers, **params):
    """Each layer is an op with its clauses. The output has the spikes and the voltage of each."""
    lines, parts = [], []
    for n, layer in enumerate(layers):
        op, clauses = layer.split(" ", 1)
        spikes = f"<{WIDTH} x {'counts' if 'multi' in clauses else 'spikes'}>"
        lines.append(f'%s{n} = snn.{op} "n{n}" %x {clauses} : {FRAME} -> {spikes}')
        lines.append(f'%v{n} = snn.state "v" of %s{n} : {spikes} -> {FRAME}')
        parts += [f"%s{n} : {spikes}", f"%v{n} : {FRAME}"]
    gives = f"{WIDTH * len(parts)} x f32"
    lines.append(f"%y = snn.concat {', '.join(parts)} -> <{gives}>")
    return write_model(folder, f"{WIDTH} x f32", gives, "\n".join(lines), **params)


def spikes_and_voltages(output):
    parts = np.split(output, output.shape[-1] // WIDTH, axis=-1)
    return list(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("fire", ["gt", "ge", "multi"])
def test_every_reset(fire, tmp_path):
    cases = list(itertools.product(RESETS, [("inf", np.inf), ("%th", SOME)]))
    layers = [
        f"lif decay(0.5) threshold({text}) fire({fire}) reset({', '.join(reset)})"
        for reset, (text, _) in cases
    ]
    model = write_layers(tmp_path, layers, th=SOME)
    outputs = {np.float32: exact_everywhere(model, X, sms=(87,)), np.float64: reference(model, X)}
    for real, output in outputs.items():
        assert np.isfinite(output).all()
        for (reset, (_, threshold)), ours in zip(cases, spikes_and_voltages(output), strict=True):
            for voltage, part in enumerate(ours):
                terms = {"decay": 0.5, "threshold": threshold, "voltage": voltage}
                expected = simulate(X.astype(real), fire, *reset, **terms)
                np.testing.assert_array_equal(part, np.float32(expected))


def test_adaptive_neurons_and_an_infinite_voltage(tmp_path):
    adapts = "decay(0.5) adapt_decay(0.5) adapt_gain(0.25)"
    layers = [
        f"{op} threshold(%th) fire(ge) reset(subtract, guarded)"
        for op in ("if", f"alif {adapts}", f"adlif {adapts}")
    ]
    inputs = X.copy()
    inputs[:, 10, 1] = np.inf
    output = exact_everywhere(write_layers(tmp_path, layers, th=SOME), inputs, sms=(87,))
    for spikes, voltages in spikes_and_voltages(output):
        assert spikes.any(axis=(0, 1)).tolist() == np.isfinite(SOME).tolist()
        assert (voltages[:, 10:, 1] == np.inf).all()
        assert not np.isnan(voltages).any()


def test_a_finite_threshold_keeps_the_sign_of_zero(tmp_path):
    """-0 less no spike times the threshold is -0 only if the threshold is positive."""
    thresholds = np.float32([1, -1, 0, -0.0, np.inf])
    layer = "lif decay(0.5) v_start(-0.0) threshold(%th) reset(subtract, delayed)"
    model = write_layers(tmp_path, [layer], th=thresholds)
    output = exact_everywhere(model, np.full((1, 1, WIDTH), -0.0), sms=(87,))
    assert_same_bytes(output[0, 0, WIDTH:], np.float32([-0.0, 0, -0.0, 0, -0.0]))


def test_new_weights_may_hold_an_infinite_threshold(tmp_path):
    layers = ["lif decay(0.5) threshold(%th) reset(subtract, delayed)"]
    program = compile_beside(write_layers(tmp_path, layers, th=np.ones(WIDTH)))
    retrained = write_layers(tmp_path, layers, th=SOME)
    snncc(retrained, "--emit", "weights", "-o", tmp_path / "new.snnw")
    output = infer(program, X, "--weights", tmp_path / "new.snnw")
    assert_same_bytes(output, reference(retrained, X, "--exact"))
    assert np.isfinite(output).all()
