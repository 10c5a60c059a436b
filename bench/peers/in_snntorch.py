"""snnTorch's neurons in a Python loop over the steps, as its users run them.

It has no neuron that fires several times in a step, so those are plain PyTorch.
"""

from typing import Any

import snntorch
import torch

from ..network import (
    Connection,
    Convolution,
    CountingIf,
    Counts,
    Flatten,
    Floats,
    Integrator,
    Lif,
    Linear,
    Network,
    Neurons,
    RecurrentLif,
    Shape,
    SumPool,
)
from .framework import Candidates, Formulation, Framework, Runner, State, Step, Tensor, formulations

VERSION = f"{snntorch.__version__} on PyTorch {torch.__version__}"

torch.set_num_threads(1)
torch.set_flush_denormal(True)


def module_for(layer: Lif | RecurrentLif | Integrator) -> Any:
    decay = torch.tensor(layer.decay)
    if isinstance(layer, RecurrentLif):
        return snntorch.Synaptic(torch.tensor(layer.current_decay), decay, reset_mechanism="none")
    return snntorch.Leaky(decay, reset_mechanism="subtract" if isinstance(layer, Lif) else "none")


class SnnTorch(Framework):
    def __init__(self, network: Network) -> None:
        self.modules = {
            id(layer): module_for(layer)
            for layer in network.layers
            if isinstance(layer, Lif | RecurrentLif | Integrator)
        }

    def constant(self, values: Floats) -> Tensor:
        return torch.from_numpy(values)

    def zeros(self, samples: int, frame: Shape) -> Tensor:
        return torch.zeros(samples, *frame)

    def reshape(self, x: Tensor, leading: Shape, frame: Shape) -> Tensor:
        return x.reshape(*leading, *frame)

    def to_float(self, x: Tensor) -> Tensor:
        return x.to(torch.float32, memory_format=torch.contiguous_format)

    def exceeds_one(self, x: Tensor) -> Tensor:
        return (x > 1).float()

    def floor(self, x: Tensor) -> Tensor:
        return x.floor()

    def at_least(self, x: Tensor, least: float) -> Tensor:
        return x.clamp_(min=least)

    def connect(self, layer: Connection, x: Tensor) -> Tensor:
        match layer:
            case Linear(weights):
                return x @ self.constant(weights)
            case Convolution(weights, stride, padding):
                return torch.conv2d(x, self.constant(weights), stride=stride, padding=padding)
            case SumPool(side):
                return torch.nn.functional.avg_pool2d(x, side, divisor_override=1)
            case Flatten():
                return x.flatten(1)

    def scan(self, step: Step, state: State, steps: Tensor) -> Tensor:
        outputs = []
        for frame in steps:
            state, output = step(state, frame)
            outputs.append(output)
        return torch.stack(outputs)

    def sum_steps(self, steps: Tensor) -> Tensor:
        return steps.sum(0)

    def initial_state(self, layer: Neurons, samples: int, frame: Shape) -> State:
        """snnTorch's spikes come a step before Spyx's, so they wait in the state."""
        waiting = [self.zeros(samples, frame)] if isinstance(layer, Lif | RecurrentLif) else []
        return waiting + super().initial_state(layer, samples, frame)

    def step(self, layer: Neurons, state: State, x: Tensor) -> tuple[State, Tensor]:
        if isinstance(layer, CountingIf):
            return super().step(layer, state, x)
        module = self.modules[id(layer)]
        if isinstance(layer, Integrator):
            _, v = module(x, state[0])
            return [v], v
        if isinstance(layer, Lif):
            spikes, v = state
            return list(module(x, v)), spikes
        spikes, i, v = state
        return list(module(x + self.connect(Linear(layer.weights), spikes), i, v - spikes)), spikes


def build(network: Network, formulation: Formulation) -> Runner:
    ops = SnnTorch(network)

    def run_group(x: Counts) -> Any:
        with torch.inference_mode():
            time_first = torch.from_numpy(x).transpose(0, 1)
            return formulation.summed_readout(ops, network, time_first).numpy()

    return formulation.group_by_group(run_group)


def candidates(network: Network, batch: Shape) -> Candidates:
    for formulation in formulations(batch[0]):
        yield str(formulation), build(network, formulation)
