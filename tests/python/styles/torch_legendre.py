"""A Legendre memory unit that feeds a spiking GRU. The class is read at the last step."""

import numpy as np
import torch
from support import randomise, reals, torch_case
from torch import nn

SEED = 0
CHANNELS, ORDER, SIZE = 3, 6, 20


def legendre_system(window):
    """Gives the matrices of a delay over `window` steps, with the input held during each step."""
    i, j = torch.meshgrid(torch.arange(ORDER), torch.arange(ORDER), indexing="ij")
    rates = (2 * i + 1) / window
    system = torch.zeros(ORDER + 1, ORDER + 1)
    system[:ORDER, :ORDER] = rates * torch.where(i < j, -1.0, (-1.0) ** (i - j + 1))
    system[:ORDER, ORDER] = rates[:, 0] * (-1.0) ** torch.arange(ORDER)
    discrete = torch.matrix_exp(system)
    return discrete[:ORDER, :ORDER], discrete[:ORDER, ORDER]


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        transition, drive = legendre_system(window=12)
        self.register_buffer("transition", transition)
        self.register_buffer("drive", drive)
        self.encoder = nn.Linear(10, CHANNELS)
        self.forward_gates = nn.Linear(CHANNELS * ORDER, 2 * SIZE)
        self.recurrent_gates = nn.Linear(SIZE, 2 * SIZE, bias=False)
        self.readout = nn.Linear(SIZE, 5)

    def forward(self, x):
        memory = x.new_zeros(len(x), CHANNELS, ORDER)
        h = spike = x.new_zeros(len(x), SIZE)
        record = []
        for u in self.encoder(x).transpose(0, 1):
            memory = torch.einsum("ij,bcj->bci", self.transition, memory)
            memory = memory + u.unsqueeze(-1) * self.drive
            gates = self.forward_gates(memory.flatten(1)) + self.recurrent_gates(spike)
            keep, candidate = gates.chunk(2, dim=-1)
            keep = keep.sigmoid()
            h = keep * (h - 0.4 * spike) + (1 - keep) * candidate.tanh()
            spike = torch.heaviside(h - 0.4, h.new_zeros(()))
            record.append(spike)
        return self.readout(h), torch.stack(record, dim=1)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.5)
    return torch_case(model, reals(rng, 2, 9, 10), reals(rng, 4, 40, 10))
