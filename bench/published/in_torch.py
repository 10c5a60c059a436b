"""A stand-in in eager PyTorch. Tensors are [step, sample, ...], and hold one tile of the input."""

import ctypes
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ..network import Floats
from ..peers.framework import Runner, Tensor
from .layers import Conv, Delayed, Dense, Layer, Neurons, Pool, Residual, StandIn

VERSION = torch.__version__

MOST_SPARSE_DENSITY = 0.05
# From this delay on, copying the recent steps for a product costs more than scattering each spike.
LEAST_SCATTERED_DELAY = 100
SPIKES_AT_A_TIME = 256
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # These are from glibc's malloc.h.


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last) if x.dim() == 4 else x


def as_matrix(weights: Floats) -> Tensor:
    """Gives [out, in], as a sparse matrix if it is mostly zeros."""
    matrix = torch.from_numpy(weights).T
    is_sparse = np.count_nonzero(weights) < MOST_SPARSE_DENSITY * weights.size
    return matrix.to_sparse_csr() if is_sparse else matrix


def multiply(x: Tensor, matrix: Tensor, bias: Tensor = None) -> Tensor:
    if not matrix.is_sparse_csr:
        return functional.linear(x, matrix, bias)
    product = (matrix @ x.T.contiguous()).T
    return product if bias is None else product + bias


def scatter(x: Tensor, weights: Tensor, places: Tensor) -> Tensor:
    """Adds each spike's weights to the steps at which they arrive. `x` is one whole sample."""
    steps, size = len(x), weights.shape[1]
    sums = torch.zeros(steps * size + int(places.max()))
    for spikes in x.squeeze(1).nonzero().split(SPIKES_AT_A_TIME):
        step, source = spikes.T
        where = places.index_select(0, source).add_(size * step[:, None])
        sums.scatter_add_(0, where.flatten(), weights.index_select(0, source).flatten())
    return sums[: steps * size].view(steps, size)


def prepare(layer: Layer) -> Any:
    """Lays a layer's weights out, which is not timed."""
    match layer:
        case Dense(weights, bias):
            return as_matrix(weights), None if bias is None else torch.from_numpy(bias)
        case Conv(weights, _, bias):
            kernel = channels_last(torch.from_numpy(weights))
            return kernel, None if bias is None else torch.from_numpy(bias)
        case Delayed(weights, delays) if delays.max() >= LEAST_SCATTERED_DELAY:
            size = weights.shape[1]
            places = delays.astype(np.int64) * size + np.arange(size)
            return torch.from_numpy(weights), torch.from_numpy(places)
        case Delayed(weights, delays):
            # The matrix has a column for each input and each of its recent steps, oldest first.
            inputs, outputs = np.indices(weights.shape)
            window = int(delays.max()) + 1
            spread = np.zeros((len(weights), window, weights.shape[1]), np.float32)
            spread[inputs, window - 1 - delays, outputs] = weights
            return as_matrix(spread.reshape(-1, weights.shape[1]))
        case Neurons(_, feedback) if feedback is not None:
            return as_matrix(feedback)
    return None


class Eager:
    def __init__(self, network: StandIn) -> None:
        self.network = network
        # Both are keyed by the layer's id.
        self.weights: dict[int, Any] = {}
        self.state: dict[int, Any] = {}

    def chain(self, layers: Sequence[Layer], x: Tensor) -> Tensor:
        for layer in layers:
            if id(layer) not in self.weights:
                self.weights[id(layer)] = prepare(layer)
            x = self.layer(layer, self.weights[id(layer)], x)
        return x

    def layer(self, layer: Layer, weights: Any, x: Tensor) -> Tensor:
        folded = x.flatten(0, 1)
        match layer:
            case Dense():
                y = multiply(folded.flatten(1), *weights)
            case Conv():
                y = functional.conv2d(channels_last(folded), *weights, layer.stride, layer.padding)
            case Pool(side):
                y = functional.avg_pool2d(folded, side, divisor_override=1)
            case Delayed() if isinstance(weights, tuple):
                y = scatter(x, *weights)
            case Delayed():
                y = self.delayed(layer, weights, x)
            case Neurons():
                return self.fire(layer, weights, x)
            case Residual(main, shortcut):
                return self.chain(main, x).add_(self.chain(shortcut, x))
        return y.unflatten(0, x.shape[:2])

    def delayed(self, layer: Delayed, matrix: Tensor, x: Tensor) -> Tensor:
        steps, samples, inputs = x.shape
        if id(layer) not in self.state:
            self.state[id(layer)] = torch.zeros(inputs, matrix.shape[1] // inputs - 1, samples)
        history = torch.cat([self.state[id(layer)], x.permute(2, 0, 1)], 1)
        self.state[id(layer)] = history[:, steps:]
        windows = history.flatten(1).unfold(1, steps * samples, samples)
        return (matrix @ windows.reshape(-1, steps * samples)).T.contiguous()

    def fire(self, layer: Neurons, feedback: Tensor, x: Tensor) -> Tensor:
        """Writes the spikes over the currents, unless all steps share those of a still image."""
        steps, spikes = self.network.repeat or len(x), x
        if len(x) < steps:
            spikes = torch.empty_strided((steps, *x.shape[1:]), (x.numel(), *x.stride()[1:]))
        v, before = self.state.get(id(layer)) or (torch.zeros_like(x[0]), None)
        for current, fired in zip(x.expand_as(spikes), spikes, strict=True):
            if feedback is not None and before is not None:
                current += multiply(before, feedback)
            torch.add(current, v, alpha=layer.decay, out=v)
            before = torch.gt(v, 1, out=fired)
            v -= fired
        self.state[id(layer)] = v, before
        return spikes

    def __call__(self, x: Any) -> Floats:
        samples, steps = self.network.tile
        sums = []
        with torch.inference_mode():
            for group in torch.from_numpy(x).split(samples):
                self.state.clear()
                tiles = group.transpose(0, 1).split(steps)
                sums.append(sum(self.chain(self.network.layers, t.float()).sum(0) for t in tiles))
        return np.concatenate(sums)


def build(network: StandIn) -> Runner:
    warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # Otherwise each large tensor is mapped afresh, and page faults take much of the time.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)
    return Eager(network)
