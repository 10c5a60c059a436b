"""Sinabs with batch and time folded into one axis.

A neuron may fire several times in a step, and has a floor.
"""

import numpy as np
import sinabs.layers as sl
from support import counts, randomise, torch_case
from torch import nn

SEED = 0
BATCH = 3


def case():
    rng = np.random.RandomState(SEED)
    model = nn.Sequential(
        sl.FlattenTime(),
        nn.Conv2d(2, 4, 3, padding=1, bias=False),
        sl.IAFSqueeze(batch_size=BATCH, min_v_mem=-1.0),
        sl.SumPool2d(2),
        nn.Conv2d(4, 8, 3, padding=1, bias=False),
        sl.IAFSqueeze(batch_size=BATCH, min_v_mem=-1.0),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(8 * 3 * 3, 10, bias=False),
        sl.IAFSqueeze(batch_size=BATCH, min_v_mem=-1.0),
        sl.UnflattenTime(BATCH),
    )
    randomise(model, rng, 1.0, {"4": 0.6, "8": 2.0})
    return torch_case(model, counts(rng, BATCH, 6, 2, 12, 12), counts(rng, BATCH, 20, 2, 12, 12))
