"""Izhikevich neurons in millivolts, which rest at -65, before resonate-and-fire neurons."""

import numpy as np
import torch
from support import randomise, reals, torch_case
from torch import nn

SEED = 0


class Izhikevich(nn.Module):
    a, b, c, d = 0.02, 0.2, -65.0, 8.0

    def forward(self, currents):
        v = torch.full_like(currents[0], self.c)
        u = self.b * v
        record = []
        for current in currents:
            v = v + 0.04 * v**2 + 5 * v + 140 - u + current
            u = u + self.a * (self.b * v - u)
            fired = v >= 30
            v[fired] = self.c
            u = torch.where(fired, u + self.d, u)
            record.append(fired.to(v.dtype))
        return torch.stack(record)


class Resonator(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.omega = nn.Parameter(torch.linspace(0.2, 1.2, size))

    def forward(self, currents):
        cos, sin = 0.9 * torch.cos(self.omega), 0.9 * torch.sin(self.omega)
        real = imaginary = torch.zeros_like(currents[0])
        record = []
        for current in currents:
            was_below = imaginary <= 0.5
            real, imaginary = cos * real - sin * imaginary + current, sin * real + cos * imaginary
            record.append((was_below & (imaginary > 0.5)).to(real.dtype))
        return torch.stack(record)


def case():
    rng = np.random.RandomState(SEED)
    model = nn.Sequential(nn.Linear(12, 20), Izhikevich(), nn.Linear(20, 8), Resonator(8))
    randomise(model, rng, 2.0, {"0": 14.0})
    return torch_case(model, reals(rng, 12, 2, 12), reals(rng, 40, 3, 12), time_axis=0)
