"""A spiking U-Net for optical flow, whose neurons keep their own voltages between calls."""

import numpy as np
import torch
import torch.nn.functional as F
from support import counts, randomise, torch_case
from torch import nn

SEED = 0


class Lif(nn.Module):
    def __init__(self, synapses):
        super().__init__()
        self.synapses, self.v = synapses, None

    def reset(self):
        self.v = None

    def forward(self, x):
        current = self.synapses(x)
        self.v = current if self.v is None else 0.7 * self.v + current
        spike = (self.v > 1).float()
        self.v = self.v * (1 - spike.detach())
        return spike


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = Lif(nn.Conv2d(2, 3, 3, padding=1))
        self.down1 = Lif(nn.Conv2d(3, 4, 3, stride=2, padding=1))
        self.down2 = Lif(nn.Conv2d(4, 6, 3, stride=2, padding=1))
        self.up2 = Lif(nn.ConvTranspose2d(6, 4, 2, stride=2))
        self.up1 = Lif(nn.Conv2d(8, 3, 3, padding=1))
        self.flow = nn.Conv2d(6, 2, 1)

    def forward(self, events):
        for module in self.modules():
            if isinstance(module, Lif):
                module.reset()
        flows = []
        for frame in events.unbind(1):
            full = self.stem(frame)
            half = self.down1(full)
            x = torch.cat([self.up2(self.down2(half)), half], dim=1)
            x = self.up1(F.interpolate(x, scale_factor=2, mode="bilinear", align_corners=False))
            flows.append(torch.tanh(self.flow(torch.cat([x, full], dim=1))))
        return torch.stack(flows, dim=1)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.8)
    return torch_case(model, counts(rng, 2, 6, 2, 8, 8), counts(rng, 3, 10, 2, 8, 8))
