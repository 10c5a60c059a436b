"""An LSNN: adaptive thresholds, and an integer that counts down each refractory period."""

import math

import numpy as np
import torch
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0
SIZE, PERIOD = 32, 3


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.w_in = nn.Parameter(torch.zeros(SIZE, 40))
        self.w_rec = nn.Parameter(torch.zeros(SIZE, SIZE))
        self.w_out = nn.Parameter(torch.zeros(4, SIZE))
        self.register_buffer("beta", 0.2 * (torch.arange(SIZE) >= SIZE // 2))
        self.alpha, self.rho, self.kappa = (math.exp(-1 / tau) for tau in (20, 200, 10))

    def forward(self, x):
        batch, steps, _ = x.shape
        v, a, z = torch.zeros(3, batch, SIZE)
        remaining = torch.zeros(batch, SIZE, dtype=torch.int32)
        w_rec = self.w_rec * (1 - torch.eye(SIZE))
        y, outputs = torch.zeros(batch, 4), torch.zeros(batch, steps, 4)
        for t in range(steps):
            a = self.rho * a + z
            threshold = 0.6 + self.beta * a
            v = self.alpha * v + x[:, t].mm(self.w_in.t()) + z.mm(w_rec.t()) - 0.6 * z
            z = ((v - threshold) / 0.6 > 0).float()
            z = torch.where(remaining > 0, torch.zeros_like(z), z)
            remaining = torch.clamp(remaining + PERIOD * z.int() - 1, 0, PERIOD)
            y = self.kappa * y + z.mm(self.w_out.t())
            outputs[:, t] = y
        return outputs.softmax(-1)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 0.8)
    return torch_case(model, spikes(rng, 2, 10, 40), spikes(rng, 3, 50, 40))
