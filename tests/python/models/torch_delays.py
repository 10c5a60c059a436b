"""Learned delays as causal convolutions over time.

One is dilated; the other builds its kernel from each synapse's delay.
"""

import numpy as np
import torch
import torch.nn.functional as F
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0


def lif(currents):
    """On [batch, channels, time]."""
    v, fired = 0.0, []
    for current in currents.unbind(2):
        v = 0.8 * v + current
        fired.append((v > 1).float())
        v = v.masked_fill(v > 1, 0.0)
    return torch.stack(fired, dim=2)


class Delayed(nn.Module):
    def __init__(self, inputs, outputs, taps):
        super().__init__()
        self.taps = taps
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.register_buffer(
            "delay", (torch.arange(outputs * inputs) * 2.37 % (taps - 1)).reshape(outputs, inputs)
        )

    def forward(self, x):
        kernel = F.one_hot(self.delay.round().long(), self.taps).flip(2) * self.weight.unsqueeze(2)
        return F.conv1d(F.pad(x, (self.taps - 1, 0)), kernel)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.dilated, self.norm1 = nn.Conv1d(35, 40, 4, dilation=3, bias=False), nn.BatchNorm1d(40)
        self.delayed, self.norm2 = Delayed(40, 32, 12), nn.BatchNorm1d(32)
        self.readout = nn.Conv1d(32, 20, 3, dilation=2, padding=4)

    def forward(self, x):
        x = lif(self.norm1(self.dilated(F.pad(x.transpose(1, 2), (9, 0)))))
        x = lif(self.norm2(self.delayed(x)))
        return self.readout(x)[:, :, :-4].transpose(
            1, 2
        )  # padded at both ends, with the future cut off


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.8)
    return torch_case(model, spikes(rng, 2, 20, 35), spikes(rng, 4, 64, 35))
