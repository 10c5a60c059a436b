"""A chain of layers, as the benchmarks need it: what the peers run, and a NIR file holds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Counts = NDArray[np.uint8]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Linear:
    weights: Floats  # [in, out]


@dataclass(frozen=True)
class Convolution:
    weights: Floats  # [out, in, side, side]
    stride: int
    padding: int


@dataclass(frozen=True)
class SumPool:
    side: int


@dataclass(frozen=True)
class Flatten:
    pass


@dataclass(frozen=True)
class Lif:
    """Spyx's LIF, which fires on the voltage that the last step left. Every threshold is 1."""

    decay: Floats


@dataclass(frozen=True)
class RecurrentLif:
    """Spyx's current-based neurons, which also take their own spikes."""

    current_decay: Floats
    decay: Floats
    weights: Floats


@dataclass(frozen=True)
class CountingIf:
    """Sinabs's IF has no leak, can fire many times in a step, and keeps its voltage >= -1."""


@dataclass(frozen=True)
class Integrator:
    decay: Floats


Connection = Linear | Convolution | SumPool | Flatten
Neurons = Lif | RecurrentLif | CountingIf | Integrator
Layer = Connection | Neurons


def shape_after(layer: Layer, frame: Shape) -> Shape:
    match layer:
        case Linear(weights):
            return (weights.shape[1],)
        case Convolution(weights, stride, padding):
            sides = ((side + 2 * padding - weights.shape[-1]) // stride + 1 for side in frame[1:])
            return (len(weights), *sides)
        case SumPool(side):
            return (frame[0], frame[1] // side, frame[2] // side)
        case Flatten():
            return (math.prod(frame),)
    return frame


@dataclass(frozen=True)
class Network:
    frame: Shape
    layers: list[Layer]

    def shapes(self) -> list[Shape]:
        """Returns the shape of each layer's input, and then that of the output."""
        shapes = [self.frame]
        for layer in self.layers:
            shapes.append(shape_after(layer, shapes[-1]))
        return shapes
