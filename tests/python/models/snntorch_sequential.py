"""A keyword spotter: an snnTorch Sequential with hidden state, called once a step, on events of
either sign.
"""

import numpy as np
import snntorch as snn
import torch
from snntorch import utils
from support import randomise, spikes, torch_case
from torch import nn

SEED = 1


def case():
    rng = np.random.RandomState(SEED)
    model = nn.Sequential(
        nn.Flatten(),
        nn.Linear(20, 64),
        snn.Leaky(beta=0.9, init_hidden=True),
        nn.Linear(64, 64),
        snn.Leaky(beta=0.9, init_hidden=True),
        nn.Linear(64, 35),
        snn.Leaky(beta=0.9, init_hidden=True, output=True),
    )
    randomise(model, rng, 1.6)

    def run(x):
        utils.reset(model)
        return torch.stack([model(x[:, t])[0] for t in range(x.shape[1])], dim=1)

    def events(batch, steps):
        return spikes(rng, batch, steps, 20) - spikes(rng, batch, steps, 20)

    return torch_case(model, events(2, 10), events(4, 50), run, call="step", outputs=[0])
