"""A gesture classifier in SpikingJelly's multi-step mode: convolution, batch norm, ParametricLIF,
max pooling and voting.
"""

import numpy as np
from spikingjelly.activation_based import functional, layer, neuron
from support import counts, randomise, torch_case
from torch import nn

SEED = 6


def block(inputs, outputs, tau):
    return [
        layer.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        layer.BatchNorm2d(outputs),
        neuron.ParametricLIFNode(init_tau=tau, detach_reset=True),
        layer.MaxPool2d(2, 2),
    ]


def case():
    rng = np.random.RandomState(SEED)
    model = nn.Sequential(
        *block(2, 6, 2.3),
        *block(6, 8, 1.7),
        layer.Flatten(),
        layer.Dropout(0.5),
        layer.Linear(8 * 4 * 4, 48),
        neuron.LIFNode(),
        layer.Dropout(0.5),
        layer.Linear(48, 11 * 5),
        neuron.LIFNode(),
        layer.VotingLayer(5),
    )
    functional.set_step_mode(model, "m")
    randomise(model, rng, 4.0, {"0": 3.0, "4": 3.0, "10": 3.0})
    return torch_case(
        model, counts(rng, 5, 2, 2, 16, 16), counts(rng, 12, 3, 2, 16, 16), time_axis=0
    )
