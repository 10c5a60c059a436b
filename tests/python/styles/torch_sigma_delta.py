"""Sigma-delta coding with graded spikes, and a ring buffer that gives each axon its own delay."""

import numpy as np
import torch
from support import randomise, reals, torch_case
from torch import nn

SEED = 0
SIZE, SLOTS, QUANTUM = 12, 4, 0.5


def delta(activation, sent):
    """Sends the change since the last message, in whole quanta."""
    message = torch.round((activation - sent) / QUANTUM) * QUANTUM
    return message, sent + message


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(8, SIZE, bias=False), nn.Linear(SIZE, 3, bias=False)
        self.bias = nn.Parameter(torch.zeros(SIZE))
        self.register_buffer("delays", torch.arange(SIZE) % SLOTS)

    def forward(self, x):
        ring = x.new_zeros(SLOTS, x.shape[0], SIZE)
        sent_in, sent_hidden, sigma = 0, 0, self.bias
        axons, changes = torch.arange(SIZE), []
        for t in range(x.shape[1]):
            message, sent_in = delta(x[:, t], sent_in)
            sigma = sigma + self.fc1(message)
            ring[t % SLOTS], sent_hidden = delta(torch.relu(sigma), sent_hidden)
            arriving = ring[(t - self.delays) % SLOTS, :, axons].T
            changes.append(self.fc2(arriving))
        return torch.stack(changes, dim=1).cumsum(dim=1)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.0)
    return torch_case(model, reals(rng, 2, 12, 8), reals(rng, 3, 37, 8))
