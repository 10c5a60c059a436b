"""snnTorch with explicit state and a loop over time. It returns spikes and voltages, time first."""

import numpy as np
import snntorch as snn
import torch
from snntorch import surrogate
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc1 = nn.Linear(70, 48)
        self.lif1 = snn.Leaky(
            beta=torch.linspace(0.6, 1.05, 48), learn_beta=True, spike_grad=surrogate.fast_sigmoid()
        )
        self.fc2 = nn.Linear(48, 10)
        self.lif2 = snn.Leaky(beta=0.9, threshold=0.8, reset_mechanism="zero", reset_delay=False)

    def forward(self, x):
        mem1, mem2 = self.lif1.reset_mem(), self.lif2.reset_mem()
        fired, voltages = [], []
        for frame in x:
            hidden, mem1 = self.lif1(self.fc1(frame), mem1)
            out, mem2 = self.lif2(self.fc2(hidden), mem2)
            fired.append(out)
            voltages.append(mem2)
        return torch.stack(fired), torch.stack(voltages)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.8)
    return torch_case(model, spikes(rng, 12, 2, 70), spikes(rng, 60, 5, 70), time_axis=0)
