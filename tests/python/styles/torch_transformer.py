"""Softmax attention among the patches of each step, with layer norm and a class token."""

import numpy as np
import torch
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0
WIDTH, HEADS, TOKENS = 12, 3, 5


def lif(currents):
    v, record = 0.0, []
    for current in currents:
        v = v + (current - v) / 2
        soft = torch.sigmoid(4 * (v - 0.5))
        spike = ((v >= 0.5).float() - soft).detach() + soft
        v = v * (1 - spike)
        record.append(spike)
    return torch.stack(record)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(2, WIDTH, 4, stride=4)
        self.token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.positions = nn.Parameter(torch.zeros(1, TOKENS, WIDTH))
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.fc1, self.fc2 = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.head = nn.Linear(WIDTH, 4)

    def forward(self, x):
        steps, batch = x.shape[:2]
        x = self.patches(x.flatten(0, 1)).flatten(2).transpose(1, 2)
        x = torch.cat([self.token.expand(steps * batch, -1, -1), x], dim=1) + self.positions
        fired = lif(self.norm1(x).unflatten(0, (steps, batch))).flatten(0, 1)
        x = x + self.attention(fired, fired, fired, need_weights=False)[0]
        x = x.unflatten(0, (steps, batch))
        x = x + self.fc2(lif(self.fc1(self.norm2(x))))
        return self.head(x[:, :, 0].mean(0))


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.5)
    return torch_case(model, spikes(rng, 6, 2, 2, 8, 8), spikes(rng, 14, 3, 2, 8, 8), time_axis=0)
