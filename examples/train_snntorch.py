"""Trains a small network in snnTorch, exports it, compiles it and compares the two.

pip install snntorch nirtorch
python examples/train_snntorch.py [FOLDER]
"""

import snntorch as snn
import torch
from common import CHANNELS, CLASSES, compile_and_compare, make_batch
from snntorch.export_nir import export_to_nir

HIDDEN = 32


def leaky(size: int) -> snn.Leaky:
    """The exporter needs a beta and a threshold for each neuron."""
    return snn.Leaky(torch.full((size,), 0.9), torch.ones(size), init_hidden=True)


def simulate(net: torch.nn.Sequential, spikes: torch.Tensor) -> torch.Tensor:
    snn.Leaky.reset_hidden()
    return torch.stack([net(step) for step in spikes.unbind(1)], dim=1)


def main() -> None:
    torch.manual_seed(0)
    net = torch.nn.Sequential(
        torch.nn.Linear(CHANNELS, HIDDEN),
        leaky(HIDDEN),
        torch.nn.Linear(HIDDEN, CLASSES),
        leaky(CLASSES),
    )
    optimizer = torch.optim.Adam(net.parameters(), lr=1e-2)
    for seed in range(1, 61):
        spikes, labels = map(torch.from_numpy, make_batch(seed, 64))
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(simulate(net, spikes).sum(1), labels).backward()
        optimizer.step()

    spikes, labels = map(torch.from_numpy, make_batch(0, 64))
    with torch.no_grad():
        output = simulate(net, spikes)
        snn.Leaky.reset_hidden()
        graph = export_to_nir(net, spikes[0, 0])
    compile_and_compare(graph, "snntorch", input=spikes, labels=labels, output=output)


if __name__ == "__main__":
    main()
