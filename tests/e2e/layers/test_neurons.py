"""All six neurons follow their equations under every convention."""

import itertools

import numpy as np
import pytest
from equations import simulate
from everywhere import exact_on_cpus
from handwritten import compile_beside, write_model
from programs import SNNCC, reference, refusal

WIDTH = 9

# Powers of two: with inputs in quarters, membranes then land exactly on the threshold.
LITERALS = {"current_decay": 0.5, "decay": 0.5, "threshold": 1.0}
RANGES = {
    "current_decay": (0.2, 0.8),
    "current_gain": (0.5, 1.5),
    "decay": (0.5, 1.0),
    "v_leak": (-0.5, 0.5),
    "gain": (0.5, 1.5),
    "threshold": (0.7, 1.5),
    "v_reset": (-0.5, 0.5),
    "v_min": (-0.7, -0.2),
    "v_start": (-0.5, 0.5),
}
RESETS = [
    *itertools.product(["subtract", "zero"], ["delayed", "immediate", "guarded"]),
    ("none", None),
]
LEAKY = ["decay", "v_leak", "gain"]
CURRENT_BASED = ["current_decay", "current_gain", *LEAKY]
SPIKING = ["threshold", "v_reset", "v_min", "v_start"]
COEFFICIENTS = {
    "i": ["gain"],
    "li": LEAKY,
    "cuba_li": CURRENT_BASED,
    "if": ["gain", *SPIKING],
    "lif": LEAKY + SPIKING,
    "cuba_lif": CURRENT_BASED + SPIKING,
}


def variants(op, firing, rng):
    """The neuron with only the literals that it needs, and with every term for each neuron."""
    names = [name for name in COEFFICIENTS[op] if name != "v_reset" or firing["reset"] == "zero"]
    yield op, firing, {name: LITERALS[name] for name in names if name in LITERALS}
    yield op, firing, {name: rng.uniform(*RANGES[name], WIDTH) for name in names}


def clauses_of(firing):
    if not firing:
        return "", "f32"
    reset = ", ".join(filter(None, [firing["reset"], firing["timing"]]))
    clauses = f"fire({firing['fire']}) reset({reset})"
    clauses += " output(previous)" if firing["previous"] else ""
    return clauses, "counts" if firing["fire"] == "multi" else "spikes"


def write_side_by_side(folder, layers):
    """All layers take the input. A product by ones moves each to its own part of the output."""
    takes, gives = f"{WIDTH} x f32", f"{WIDTH * len(layers)} x f32"
    lines, params = [], {}
    for index, (op, firing, coefficients) in enumerate(layers):
        clauses, kind = clauses_of(firing)
        for name, value in coefficients.items():
            if isinstance(value, np.ndarray):
                params[f"{name}{index}"] = value
                value = f"%{name}{index}"
            clauses += f" {name}({value})"
        params[f"place{index}"] = np.eye(WIDTH, WIDTH * len(layers), WIDTH * index)
        frame = f"<{WIDTH} x {kind}>"
        lines.append(f'%s{index} = snn.{op} "n{index}" %x {clauses} : <{takes}> -> {frame}')
        lines.append(f"%y{index} = snn.linear %s{index}, %place{index} : {frame} -> <{gives}>")
    lines.append("%y = snn.add " + ", ".join(f"%y{i} : <{gives}>" for i in range(len(layers))))
    return write_model(folder, takes, gives, "\n    ".join(lines), **params)


def check_layers(folder, layers):
    inputs = np.random.default_rng(0).integers(-8, 11, (3, 50, WIDTH)) / 4
    model = write_side_by_side(folder, layers)
    outputs = {np.float64: reference(model, inputs), np.float32: exact_on_cpus(model, inputs)}
    for real, output in outputs.items():
        for (op, firing, coefficients), part in zip(
            layers, np.split(output, len(layers), axis=2), strict=True
        ):
            expected = simulate(inputs.astype(real), **firing, **coefficients)
            label = f"snn.{op} {firing} with {list(coefficients)} in {real.__name__}"
            assert len(np.unique(expected)) > 1, label
            np.testing.assert_array_equal(part, expected.astype(np.float32), err_msg=label)


def test_integrators(tmp_path):
    rng = np.random.default_rng(1)
    ops = ["i", "li", "cuba_li"]
    check_layers(tmp_path, [layer for op in ops for layer in variants(op, {}, rng)])


@pytest.mark.parametrize("fire", ["gt", "ge", "multi"])
@pytest.mark.parametrize("op", ["if", "lif", "cuba_lif"])
def test_spiking_neurons(op, fire, tmp_path):
    rng = np.random.default_rng(1)
    layers = []
    for (reset, timing), previous in itertools.product(RESETS, [False, True]):
        firing = {"fire": fire, "reset": reset, "timing": timing, "previous": previous}
        layers += variants(op, firing, rng)
    check_layers(tmp_path, layers)


def test_too_many_spikes_in_the_last_step_are_an_error_though_the_output_lags(tmp_path):
    body = """%y = snn.if "n" %x threshold(0.5) fire(multi) reset(subtract, immediate)
        output(previous) : <2 x counts> -> <2 x counts>"""
    model, inputs = write_model(tmp_path, "2 x counts", "2 x counts", body), tmp_path / "in.npy"
    np.save(inputs, [[[1, 2], [3, 200]]])
    arguments = [inputs, "-o", tmp_path / "out.npy"]
    refusal(compile_beside(model), "run", *arguments, naming=["'n'", "0 to 255"])
    refusal(SNNCC, "reference", model, *arguments, naming=["'n'", "400", "step 1, neuron 1"])
