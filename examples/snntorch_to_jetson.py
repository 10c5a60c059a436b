"""Takes an snnTorch model to a program for a Jetson Orin, with files to check it there.

python snntorch_to_jetson.py FOLDER
scp FOLDER/{net,input.npy,expected.npy} board:
ssh board ./net compare input.npy expected.npy --layout tbf
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
import snncc
import snntorch as snn
import torch
from torch import nn


class Net(nn.Module):
    """Takes spikes as [time, batch, 100], and gives them as [time, batch, 10]."""

    def __init__(self) -> None:
        super().__init__()
        self.fc1, self.lif1 = nn.Linear(100, 64), snn.Leaky(beta=0.9)
        self.fc2, self.lif2 = nn.Linear(64, 10), snn.Leaky(beta=0.9)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        mem1, mem2 = self.lif1.reset_mem(), self.lif2.reset_mem()
        fired = []
        for frame in x:
            hidden, mem1 = self.lif1(self.fc1(frame), mem1)
            spikes, mem2 = self.lif2(self.fc2(hidden), mem2)
            fired.append(spikes)
        return torch.stack(fired)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    # Your trained model and a few of your samples go here.
    torch.manual_seed(0)
    model = Net()
    samples = (torch.rand(50, 4, 100) < 0.5).float()

    snncc.export(model, samples, folder / "net.mlir", time_axis=0)
    options = ["--target", "jetson-orin", "--embed-weights", "-o", folder / "net"]
    subprocess.run([sys.executable, "-m", "snncc", folder / "net.mlir", *options], check=True)

    with torch.no_grad():
        np.save(folder / "expected.npy", model(samples).numpy())
    np.save(folder / "input.npy", samples.numpy())


if __name__ == "__main__":
    main()
