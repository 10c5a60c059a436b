"""A network's equations and the ways to order them, written once for every peer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..network import (
    Connection,
    CountingIf,
    Counts,
    Floats,
    Integrator,
    Lif,
    Linear,
    Network,
    Neurons,
    RecurrentLif,
    Shape,
)

Tensor = Any
State = list[Tensor]
Step = Callable[[State, Tensor], tuple[State, Tensor]]

# A runner maps a batch of dense input to its summed readouts.
Runner = Callable[[Counts], Floats]
Candidates = Iterator[tuple[str, Runner]]

STATE_VARIABLES = {Lif: 1, RecurrentLif: 2, CountingIf: 1, Integrator: 1}
SMALL_GROUP = 64


class Framework(ABC):
    """A peer's ops. Tensors support `+`, `-` and `*`, and start [sample] or [step, sample]."""

    @abstractmethod
    def constant(self, values: Floats) -> Tensor: ...

    @abstractmethod
    def zeros(self, samples: int, frame: Shape) -> Tensor: ...

    @abstractmethod
    def reshape(self, x: Tensor, leading: Shape, frame: Shape) -> Tensor: ...

    @abstractmethod
    def to_float(self, x: Tensor) -> Tensor: ...

    @abstractmethod
    def exceeds_one(self, x: Tensor) -> Tensor: ...

    @abstractmethod
    def floor(self, x: Tensor) -> Tensor: ...

    @abstractmethod
    def at_least(self, x: Tensor, least: float) -> Tensor: ...

    @abstractmethod
    def connect(self, layer: Connection, x: Tensor) -> Tensor: ...

    @abstractmethod
    def scan(self, step: Step, state: State, steps: Tensor) -> Tensor:
        """Returns each step's output."""

    @abstractmethod
    def sum_steps(self, steps: Tensor) -> Tensor: ...

    def initial_state(self, layer: Neurons, samples: int, frame: Shape) -> State:
        return [self.zeros(samples, frame) for _ in range(STATE_VARIABLES[type(layer)])]

    def step(self, layer: Neurons, state: State, x: Tensor) -> tuple[State, Tensor]:
        v = state[0]
        match layer:
            case Lif(decay):
                spikes = self.exceeds_one(v)
                return [self.constant(decay) * v + x - spikes], spikes
            case RecurrentLif(current_decay, decay, weights):
                spikes = self.exceeds_one(v)
                drive = x + self.connect(Linear(weights), spikes)
                i = self.constant(current_decay) * state[1] + drive
                return [self.constant(decay) * (v - spikes) + i, i], spikes
            case CountingIf():
                u = v + x
                counts = self.at_least(self.floor(u), 0)
                return [self.at_least(u - counts, -1)], counts
            case Integrator(decay):
                v = self.constant(decay) * v + x
                return [v], v


def in_one_scan(ops: Framework, network: Network, x: Tensor, samples: int) -> Tensor:
    states = [
        ops.initial_state(layer, samples, frame) if isinstance(layer, Neurons) else []
        for layer, frame in zip(network.layers, network.shapes(), strict=False)
    ]

    def step(state: State, frame: Tensor) -> tuple[State, Tensor]:
        value, after = ops.to_float(frame), list[Tensor]()
        for layer, own in zip(network.layers, states, strict=True):
            if isinstance(layer, Neurons):
                own, value = ops.step(layer, state[len(after) : len(after) + len(own)], value)
                after += own
            else:
                value = ops.connect(layer, value)
        return after, value

    return ops.scan(step, [variable for own in states for variable in own], x)


def layer_by_layer(ops: Framework, network: Network, x: Tensor, samples: int) -> Tensor:
    """Computes each feed-forward product for all steps at once, outside any scan."""
    shapes = network.shapes()
    x = ops.to_float(x)
    for layer, before, after in zip(network.layers, shapes, shapes[1:], strict=False):
        if isinstance(layer, Neurons):
            x = ops.scan(partial(ops.step, layer), ops.initial_state(layer, samples, before), x)
        else:
            x = ops.reshape(ops.connect(layer, ops.reshape(x, (-1,), before)), (-1, samples), after)
    return x


@dataclass(frozen=True)
class Formulation:
    hoists: bool
    group: int  # The samples that go through the network together.

    def __str__(self) -> str:
        return f"{'products hoisted' if self.hoists else 'one scan'}, {self.group} at a time"

    def summed_readout(self, ops: Framework, network: Network, x: Tensor) -> Tensor:
        """Takes one group's input, time first."""
        order = layer_by_layer if self.hoists else in_one_scan
        return ops.sum_steps(order(ops, network, x, self.group))

    def group_by_group(self, run_group: Runner) -> Runner:
        return lambda x: np.concatenate(
            [run_group(x[first : first + self.group]) for first in range(0, len(x), self.group)]
        )


def formulations(batch: int) -> list[Formulation]:
    """A group smaller than the batch does less in a call, but stays in the cache."""
    groups = [batch, SMALL_GROUP] if batch > SMALL_GROUP and batch % SMALL_GROUP == 0 else [batch]
    return [Formulation(hoists, group) for group in groups for hoists in (False, True)]
