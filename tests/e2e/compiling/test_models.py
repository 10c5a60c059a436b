"""The hand-written models in models/ and examples/ run, and give the same bytes everywhere."""

import re

import numpy as np
import pytest
from gpu import infer_on_gpu
from handwritten import random_spikes
from programs import ROOT, assert_same_bytes, infer, reference, run_json

IZHIKEVICH = ROOT / "examples/izhikevich.mlir"
MODELS = sorted((ROOT / "models").glob("*.mlir"))
RANDOM = ("--random-weights", 1)


@pytest.fixture(params=MODELS, ids=lambda model: model.stem)
def model(request):
    return request.param


@pytest.fixture
def program(compiled, model):
    return compiled(model, *RANDOM, "--gpu", "sm_87", "--probe", "all")


def test_model_is_timed_without_a_file_of_ones_own(program):
    assert run_json(program, "bench")["seconds_per_sample"] > 0


def test_model_fires_and_gives_the_references_bytes_on_cpu_and_gpu(model, program, tmp_path):
    spikes = random_spikes([2, 30, *run_json(program, "info")["input"]["shape"]], rate=0.1)
    np.save(tmp_path / "x.npy", spikes)
    rates = run_json(program, "run", tmp_path / "x.npy", "--stats")["stats"]["firing_rates"]
    assert len(rates) == len(
        re.findall(r"snn\.(?:ad?)?l?if |snn\.next \S+ : i(?:1|32)\b", model.read_text())
    )
    assert all(0.03 < rate < 0.3 for rate in rates.values()), rates

    expected = reference(model, spikes, "--exact", *RANDOM)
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
