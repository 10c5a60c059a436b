"""Plain PyTorch: recurrent adaptive neurons, batch norm over batch × time, and a readout that adds
up softmaxes.
"""

import numpy as np
import torch
from support import counts, randomise, torch_case
from torch import nn

SEED = 0


class Fire(torch.autograd.Function):
    @staticmethod
    def forward(ctx, excess):
        ctx.save_for_backward(excess)
        return excess.gt(0).float()

    @staticmethod
    def backward(ctx, gradient):
        return gradient * (ctx.saved_tensors[0].abs() < 0.5)


class Synapses(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weights, self.norm = nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, x):
        currents = self.weights(x)
        return self.norm(currents.reshape(-1, currents.shape[2])).reshape(currents.shape)


class Adaptive(nn.Module):
    def __init__(self, inputs, size):
        super().__init__()
        self.synapses, self.feedback = Synapses(inputs, size), nn.Linear(size, size, bias=False)
        self.leak, self.memory = (
            nn.Parameter(torch.linspace(0.7, 0.99, size)),
            nn.Parameter(torch.linspace(0.99, 0.9, size)),
        )
        self.coupling, self.jump = (
            nn.Parameter(torch.linspace(0.0, 0.3, size)),
            nn.Parameter(torch.linspace(1.5, 0.1, size)),
        )

    def forward(self, x):
        currents = self.synapses(x)
        leak, memory = self.leak.clamp(0.8, 0.96), self.memory.clamp(0.93, 0.99)
        feedback = self.feedback.weight.clone().fill_diagonal_(0)
        u, w, s = (torch.zeros(x.shape[0], currents.shape[2]) for _ in range(3))
        fired = []
        for t in range(x.shape[1]):
            w = memory * w + self.coupling * u + self.jump * s
            u = leak * (u - s) + (1 - leak) * (currents[:, t] + s @ feedback - w)
            s = Fire.apply(u - 1)
            fired.append(s)
        return torch.stack(fired, dim=1)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.readout = Adaptive(70, 48), Adaptive(48, 48), Synapses(48, 20)
        self.leak = nn.Parameter(torch.linspace(0.8, 0.95, 20))

    def forward(self, x):
        hidden = self.second(self.first(x))
        currents = self.readout(hidden)
        u, votes = torch.zeros_like(currents[:, 0]), torch.zeros_like(currents[:, 0])
        for t in range(x.shape[1]):
            u = self.leak * u + (1 - self.leak) * currents[:, t]
            votes = votes + torch.softmax(u, dim=1)
        return votes, hidden.mean(dim=(0, 1))  # the rates, for a regulariser, mix the samples


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 14.0, {"first.feedback": 3.0, "second.feedback": 3.0})
    return torch_case(
        model, counts(rng, 2, 50, 70), counts(rng, 5, 50, 70), lambda x: model(x)[0], outputs=[0]
    )
