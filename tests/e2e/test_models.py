"""The hand-written models in models/ and examples/ run, and give the same bytes everywhere."""

import re

import numpy as np
import pytest
from gpu import infer_on_gpu
from programs import ROOT, SNNCC, assert_same_bytes, infer, reference, run

IZHIKEVICH = ROOT / "examples/izhikevich.mlir"


def random_parameters(model, rng):
    """Values under which every layer fires, for each parameter that the model declares."""
    arrays = {}
    for name, extents in re.findall(r'snn.param "(.+?)" : tensor<(.+?)xf32>', model.read_text()):
        shape = [int(extent) for extent in extents.split("x")]
        if "delays" in name:
            arrays[name] = rng.uniform(0, 24, shape)
        elif "tau" in name:
            arrays[name] = rng.uniform(2, 20, shape)
        else:
            arrays[name] = rng.normal(0.02, 0.3, shape)
    return arrays


@pytest.mark.parametrize(
    ("name", "shape"), [("recurrent", [700]), ("convolutional", [2, 34, 34]), ("delays", [140])]
)
def test_model_gives_the_references_bytes_on_cpu_and_gpu(tmp_path, name, shape):
    rng = np.random.default_rng(0)
    model, program = ROOT / f"models/{name}.mlir", tmp_path / name
    np.savez(tmp_path / "weights.npz", **random_parameters(model, rng))
    weights = ["--weights", tmp_path / "weights.npz"]
    run(SNNCC, model, "-o", program, "--gpu", "sm_87", *weights)
    spikes = rng.random([2, 40, *shape]) < 0.1

    expected = reference(model, spikes, "--exact", *weights)
    assert expected.any()
    assert_same_bytes(infer(program, spikes, "--chunk", 7), expected)
    assert_same_bytes(infer_on_gpu(program, spikes, "--chunk", 7, sm=87), expected)


def test_izhikevich_neurons_fire_each_in_its_way_on_cpu_and_gpu(compiled):
    program = compiled(IZHIKEVICH, "--gpu", "sm_87")
    currents = np.full((1, 1000, 4), 10, np.float32)
    spikes = infer(program, currents)
    assert_same_bytes(spikes, reference(IZHIKEVICH, currents, "--exact"))
    assert_same_bytes(infer_on_gpu(program, currents, sm=87), spikes)

    regular, _, chattering, fast = (np.diff(np.flatnonzero(train)) for train in spikes[0].T)
    assert regular[1:].max() < 1.1 * regular[1:].min()
    assert chattering.max() > 5 * chattering.min()
    assert fast.max() < regular[1:].min() / 3
