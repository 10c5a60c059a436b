"""Norse's cells in a SequentialState, which takes one frame and a list of states."""

import norse.torch as norse
import numpy as np
import torch
from support import randomise, spikes, torch_case
from torch import nn

SEED = 0


def case():
    rng = np.random.RandomState(SEED)
    model = norse.SequentialState(
        norse.LSNNRecurrentCell(30, 24),
        nn.Linear(24, 16, bias=False),
        norse.LIFRefracCell(),
        nn.Linear(16, 5, bias=False),
        norse.LICell(),
    )
    randomise(model, rng, 4.0, {"0.recurrent": 1.0})

    def run(x):
        state, voltages = None, []
        for frame in x:
            voltage, state = model(frame, state)
            voltages.append(voltage)
        return torch.stack(voltages)

    example, x = spikes(rng, 10, 2, 30), spikes(rng, 50, 3, 30)
    return torch_case(model, example, x, run, time_axis=0, call="cell")
