"""SpikingJelly on a still image, encoded once, with a vote and the firing rate as `out_fr / T`."""

import numpy as np
from spikingjelly.activation_based import functional, layer, neuron
from support import randomise, reals, torch_case
from torch import nn

SEED = 0
T = 8


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.static = nn.Sequential(layer.Conv2d(1, 4, 3, padding=1), layer.BatchNorm2d(4))
        self.body = nn.Sequential(
            neuron.IFNode(),
            layer.MaxPool2d(2, 2),
            layer.Flatten(),
            layer.Dropout(0.5),
            layer.Linear(4 * 4 * 4, 20, bias=False),
            neuron.ParametricLIFNode(init_tau=2.0),
            layer.VotingLayer(4),
        )

    def forward(self, image):
        current = self.static(image)
        out_fr = 0.0
        for _ in range(T):
            out_fr += self.body(current)
        return out_fr / T


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 2.5, {"static": 0.7})

    def run(image):
        functional.reset_net(model)
        return model(image)

    example, x = reals(rng, 2, 1, 8, 8), reals(rng, 5, 1, 8, 8)
    return torch_case(model, example, x, run, time_axis=None, steps=T)
