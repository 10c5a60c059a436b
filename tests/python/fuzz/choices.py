"""All that a seed decides, and the module that holds a drawn function's parameters."""

import math
import random

import torch
from torch import nn


class Choices(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self._generator = torch.Generator().manual_seed(seed)
        # Equal sizes catch an importer that tells axes apart by their length.
        self.common_size = self.randint(4, 6) if self.chance(0.4) else None

    def chance(self, probability):
        return self.random() < probability

    def size(self, least=1, most=6):
        if self.common_size and self.chance(0.85):
            return self.common_size
        return self.randint(least, most)

    def named(self, table):
        return self.choice(list(table.items()))

    def normal(self, *shape):
        return torch.randn(shape, generator=self._generator)

    def between(self, low, high, *shape):
        return low + (high - low) * torch.rand(shape, generator=self._generator)

    def weights(self, *shape):
        return self.normal(*shape) / math.sqrt(math.prod(shape[1:]))

    def values(self, kind, *shape):
        if kind == "real":
            return self.normal(*shape)
        if kind == "counts":
            return torch.poisson(torch.full(shape, 0.9), self._generator)
        return (self.between(0, 1, *shape) < 0.4).float()


class Drawn(nn.Module):
    """Calls `function(*arguments, *parameters)`."""

    def __init__(self, label, function, *parameters):
        super().__init__()
        self.label, self.function = label, function
        self.weights = nn.ParameterList(parameters)

    def forward(self, *arguments):
        return self.function(*arguments, *self.weights)

    def __str__(self):
        return self.label
