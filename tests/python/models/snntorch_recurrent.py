"""A decoder of hand velocity: Synaptic and RLeaky layers, and a voltage written into a tensor that
was made beforehand.
"""

import numpy as np
import snntorch as snn
import torch
from support import counts, randomise, torch_case
from torch import nn

SEED = 0


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1, self.fc2, self.fc3 = (
            nn.Linear(96, 50, bias=False),
            nn.Linear(50, 32),
            nn.Linear(32, 2, bias=False),
        )
        self.synaptic = snn.Synaptic(alpha=0.6, beta=0.8)
        self.recurrent = snn.RLeaky(beta=0.85, linear_features=32)
        self.integrator = snn.Leaky(beta=0.96, reset_mechanism="none")
        self.dropout = nn.Dropout(0.3)

    def forward(self, x):
        batch, steps, _ = x.shape
        syn, mem1 = self.synaptic.reset_mem()
        spk2, mem2 = self.recurrent.reset_mem()
        mem3 = self.integrator.reset_mem()
        velocity = torch.zeros(batch, steps, 2)
        for t in range(steps):
            spk1, syn, mem1 = self.synaptic(self.dropout(self.fc1(x[:, t])), syn, mem1)
            spk2, mem2 = self.recurrent(self.fc2(spk1), spk2, mem2)
            _, mem3 = self.integrator(self.fc3(spk2), mem3)
            velocity[:, t] = mem3
        return velocity


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Decoder(), rng, 1.4, {"fc1": 0.8, "recurrent": 0.8})
    return torch_case(model, counts(rng, 3, 9, 96), counts(rng, 4, 70, 96))
