"""Norse's sequence modules, which return their state too.

The class scores are each voltage's peak over time.
"""

import norse.torch as norse
import numpy as np
import torch
from support import randomise, spikes, torch_case
from torch import nn

SEED = 1


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.recurrent = norse.LIFRecurrent(40, 48, p=norse.LIFParameters(v_th=torch.tensor(0.6)))
        self.fc1, self.lif = nn.Linear(48, 32, bias=False), norse.LIF()
        self.fc2, self.integrator = nn.Linear(32, 10, bias=False), norse.LI()

    def forward(self, x):
        z, _ = self.recurrent(x)
        z, _ = self.lif(self.fc1(z))
        voltages, _ = self.integrator(self.fc2(z))
        peaks, _ = torch.max(voltages, 0)
        return torch.log_softmax(peaks, dim=1)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 3.0, {"recurrent.input": 2.0, "recurrent.recurrent": 0.8})
    return torch_case(model, spikes(rng, 40, 2, 40), spikes(rng, 40, 5, 40), time_axis=0)
