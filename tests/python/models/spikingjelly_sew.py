"""A spike-element-wise residual network.

It repeats its image over four steps, and averages its logits over them.
"""

import numpy as np
from spikingjelly.activation_based import functional, layer, neuron
from support import randomise, reals, torch_case
from torch import nn

SEED = 2


def unit(inputs, outputs, kernel, stride=1):
    return nn.Sequential(
        layer.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        layer.BatchNorm2d(outputs),
        neuron.IFNode(detach_reset=True),
    )


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.body = nn.Sequential(unit(inputs, outputs, 3, stride), unit(outputs, outputs, 3))
        self.shortcut = unit(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x):
        out = self.body(x)
        out += self.shortcut(x)
        return out


class Net(nn.Module):
    def __init__(self, steps):
        super().__init__()
        self.steps = steps
        self.stem = nn.Sequential(unit(3, 8, 7, 2), layer.MaxPool2d(3, 2, 1))
        self.blocks = nn.Sequential(Block(8, 8, 1), Block(8, 16, 2), Block(16, 16, 1))
        self.pool, self.fc = layer.AdaptiveAvgPool2d((1, 1)), layer.Linear(16, 10)
        functional.set_step_mode(self, "m")

    def forward(self, image):
        x = image.unsqueeze(0).repeat(self.steps, 1, 1, 1, 1)
        x = self.pool(self.blocks(self.stem(x)))
        return self.fc(x.flatten(2)).mean(0)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(4), rng, 1.3, {"stem": 0.6, "blocks.1": 1.0})
    return torch_case(
        model, reals(rng, 2, 3, 24, 24), reals(rng, 5, 3, 24, 24), time_axis=None, steps=4
    )
