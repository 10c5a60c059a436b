"""SpikingJelly's single-step mode on rate-coded digits, with a hard and a soft reset."""

import numpy as np
import torch
from spikingjelly.activation_based import functional, layer, neuron, surrogate
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0


def case():
    rng = np.random.RandomState(SEED)
    model = nn.Sequential(
        layer.Flatten(),
        layer.Linear(14 * 14, 60, bias=False),
        neuron.LIFNode(tau=2.0, surrogate_function=surrogate.ATan()),
        layer.Linear(60, 10, bias=False),
        neuron.IFNode(v_reset=None),
    )
    randomise(model, rng, 4.5, {"3": 1.5})

    def run(x):
        functional.reset_net(model)
        return torch.stack([model(frame) for frame in x])

    return torch_case(
        model,
        spikes(rng, 8, 1, 1, 14, 14),
        spikes(rng, 50, 6, 1, 14, 14),
        run,
        time_axis=0,
        call="step",
    )
