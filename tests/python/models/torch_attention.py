"""A spiking transformer block in plain PyTorch.

Attention multiplies spikes by spikes, in two heads and with no softmax.
"""

import numpy as np
import torch
from support import counts, randomise, torch_case
from torch import nn

SEED = 1
WIDTH, HEADS = 16, 2


def lif(currents, threshold=1.0):
    v, fired = torch.zeros_like(currents[0]), []
    for current in currents:
        v = v + (current - v) / 2
        soft = torch.sigmoid(4 * (v - threshold))
        spike = (v >= threshold).float() + (
            soft - soft.detach()
        )  # the gradient of `soft`, and none of its value
        v = v * (1 - spike)
        fired.append(spike)
    return torch.stack(fired)


class Dense(nn.Module):
    """On [time, batch, tokens, channels]."""

    def __init__(self, inputs, outputs):
        super().__init__()
        self.linear, self.norm = nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs)

    def forward(self, x):
        y = self.norm(self.linear(x.flatten(0, 1)).transpose(1, 2)).transpose(1, 2)
        return lif(y.reshape(*x.shape[:3], -1))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(2, WIDTH, 4, stride=4)
        self.position = nn.Parameter(torch.zeros(9, WIDTH))
        self.q, self.k, self.v, self.mix = (Dense(WIDTH, WIDTH) for _ in range(4))
        self.mlp = nn.Sequential(Dense(WIDTH, 2 * WIDTH), Dense(2 * WIDTH, WIDTH))
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, frames):
        steps, batch = frames.shape[:2]
        tokens = self.patches(frames.flatten(0, 1)).flatten(2).transpose(1, 2) + self.position
        x = lif(tokens.reshape(steps, batch, -1, WIDTH))
        q, k, v = (
            part(x).reshape(steps, batch, -1, HEADS, WIDTH // HEADS).transpose(2, 3)
            for part in (self.q, self.k, self.v)
        )
        attended = (q @ k.transpose(-2, -1)) @ v * 0.25
        x = x + self.mix(lif(attended.transpose(2, 3).reshape(x.shape), threshold=0.3))
        x = x + self.mlp(x)
        return self.head(x.mean(2).mean(0))


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 5.0, {"patches": 5.0, "position": 1.0, "mlp.0": 4.0})
    return torch_case(
        model, counts(rng, 4, 2, 2, 12, 12), counts(rng, 4, 6, 2, 12, 12), time_axis=0
    )
