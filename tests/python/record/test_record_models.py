"""Whole models, and the neurons of each library, record as what the framework computes."""

import importlib
from pathlib import Path
from typing import Any

import norse.torch as norse
import numpy as np
import pytest
import sinabs.layers as sl
import snntorch as snn
import torch
from recording import DEFAULTS, check, reals
from snncc.record import evaluate
from spikingjelly.activation_based import neuron

MODELS = sorted(path.stem for path in (Path(__file__).parents[1] / "models").glob("*_*.py"))


@pytest.mark.parametrize("name", MODELS)
def test_model(name: str) -> None:
    case = importlib.import_module(name).case()
    check(case.model, case.example, **case.options)
    results = evaluate(case.model, case.input, like=case.example, **DEFAULTS | case.options)
    expected = case.expected if isinstance(case.expected, tuple) else [case.expected]
    for ours, theirs in zip(results, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


STEP, CELL = {"call": "step"}, {"call": "cell"}
HIDDEN: dict[str, Any] = {"init_hidden": True, "output": True}
NEURONS: dict[str, Any] = {
    "snntorch alpha": (lambda: snn.Alpha(0.9, 0.8, **HIDDEN), STEP),
    "snntorch lapicque": (lambda: snn.Lapicque(beta=0.6, **HIDDEN), STEP),
    "snntorch inhibition": (lambda: snn.Leaky(0.9, inhibition=True, **HIDDEN), STEP),
    "snntorch recurrent": (lambda: snn.RSynaptic(0.9, 0.8, linear_features=4, **HIDDEN), STEP),
    "snntorch lstm": (lambda: snn.SLSTM(4, 3, threshold=0.1, **HIDDEN), STEP),
    "snntorch parallel": (lambda: snn.LeakyParallel(4, 3, beta=0.9), {}),
    "spikingjelly qif": (neuron.QIFNode, STEP),
    "spikingjelly eif": (neuron.EIFNode, STEP),
    "spikingjelly izhikevich": (neuron.IzhikevichNode, STEP),
    "spikingjelly klif": (neuron.KLIFNode, STEP),
    "spikingjelly psn": (lambda: neuron.SlidingPSN(3, step_mode="m"), {}),
    "norse lif cell": (norse.LIFCell, CELL),
    "norse box cell": (norse.LIFBoxCell, CELL),
    "norse adex": (norse.LIFAdEx, {}),
    "norse lsnn": (lambda: norse.LSNNRecurrent(4, 3), {}),
    "norse refractory": (norse.LIFRefracCell, CELL),
    "sinabs lif": (lambda: sl.LIF(5.0, tau_syn=2.0), {}),
    "sinabs alif": (lambda: sl.ALIF(5.0, 10.0), {}),
    "sinabs leak": (lambda: sl.ExpLeak(3.0), {}),
}


@pytest.mark.parametrize("name", NEURONS)
def test_neuron(name: str) -> None:
    make, options = NEURONS[name]
    torch.manual_seed(0)
    check(make(), torch.tensor(3 * reals(5, 6, 4)), **options)
