"""One image shown for every step, through convolution, batch norm and max pooling.

The batch size is written in the code.
"""

import numpy as np
import snntorch as snn
import torch
import torch.nn.functional as F
from support import randomise, reals, torch_case
from torch import nn

SEED = 3
BATCH, STEPS = 3, 12


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.norm1, self.lif1 = (
            nn.Conv2d(1, 6, 5),
            nn.BatchNorm2d(6),
            snn.Leaky(beta=0.7),
        )
        self.conv2, self.norm2, self.lif2 = (
            nn.Conv2d(6, 12, 3),
            nn.BatchNorm2d(12),
            snn.Leaky(beta=0.7),
        )
        self.fc, self.lif3 = nn.Linear(12 * 2 * 2, 10), snn.Leaky(beta=0.7)

    def forward(self, image):
        mem1, mem2, mem3 = self.lif1.reset_mem(), self.lif2.reset_mem(), self.lif3.reset_mem()
        record = []
        for _ in range(STEPS):
            spk1, mem1 = self.lif1(F.max_pool2d(self.norm1(self.conv1(image)), 2), mem1)
            spk2, mem2 = self.lif2(self.norm2(self.conv2(spk1)), mem2)
            spk3, mem3 = self.lif3(self.fc(F.max_pool2d(spk2, 2).view(BATCH, -1)), mem3)
            record.append(spk3)
        return torch.stack(record)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 1.4, {"conv1": 0.35})
    return torch_case(
        model,
        reals(rng, BATCH, 1, 18, 18),
        reals(rng, BATCH, 1, 18, 18),
        time_axis=None,
        steps=STEPS,
    )
