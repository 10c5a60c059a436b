"""snnTorch's spiking LSTMs, one convolutional and pooled, before alpha neurons."""

import numpy as np
import snntorch as snn
import torch
from support import randomise, spikes, torch_case
from torch import nn

SEED = 6


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = snn.SConv2dLSTM(2, 4, kernel_size=3, max_pool=2, threshold=0.2)
        self.lstm = snn.SLSTM(4 * 3 * 3, 16, threshold=0.15, reset_mechanism="subtract")
        self.fc, self.alpha = nn.Linear(16, 6), snn.Alpha(alpha=0.8, beta=0.7)

    def forward(self, x):
        syn1, mem1 = self.conv.reset_mem()
        syn2, mem2 = self.lstm.reset_mem()
        excitation, inhibition, mem3 = self.alpha.reset_mem()
        record = []
        for step in range(x.size(0)):
            spk1, syn1, mem1 = self.conv(x[step], syn1, mem1)
            spk2, syn2, mem2 = self.lstm(spk1.flatten(1), syn2, mem2)
            spk3, excitation, inhibition, mem3 = self.alpha(
                self.fc(spk2), excitation, inhibition, mem3
            )
            record.append(spk3)
        return torch.stack(record)


def case():
    rng = np.random.RandomState(SEED)
    model = randomise(Net(), rng, 2.0, {"fc": 4.0, "lstm": 3.0})
    return torch_case(model, spikes(rng, 8, 2, 2, 6, 6), spikes(rng, 24, 3, 2, 6, 6), time_axis=0)
