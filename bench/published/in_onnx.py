"""A stand-in in ONNX Runtime, with its steps unrolled and folded into the batch.

It takes only still images. On the other networks, ONNX Runtime is slower than PyTorch.
"""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from onnx import helper

from ..network import SumPool
from ..peers.framework import Formulation, Runner, Tensor
from ..peers.in_onnx import Onnx, start_session
from .layers import Conv, Dense, Layer, Neurons, Pool, Residual, StandIn

VERSION = onnxruntime.__version__


class Unrolled(Onnx):
    def __init__(self, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.has_fired = False  # Until the first neurons, one step stands for all.

    def chain(self, layers: Sequence[Layer], x: Tensor) -> Tensor:
        for layer in layers:
            x = self.layer(layer, x)
        return x

    def parameters(self, layer: Dense | Conv) -> list[Tensor]:
        return [self.constant(p) for p in (layer.weights, layer.bias) if p is not None]

    def layer(self, layer: Layer, x: Tensor) -> Tensor:
        match layer:
            case Dense():
                return self.op("Gemm", self.op("Flatten", x), *self.parameters(layer))
            case Conv():
                strides, pads = [layer.stride] * 2, [layer.padding] * 4
                return self.op("Conv", x, *self.parameters(layer), strides=strides, pads=pads)
            case Pool(side):
                return self.connect(SumPool(side), x)
            case Neurons(decay, None):
                return self.fire(decay, x)
            case Residual(main, shortcut):
                return self.chain(main, x) + self.chain(shortcut, x)
        raise NotImplementedError(layer)

    def split(self, x: Tensor) -> list[Tensor]:
        steps = [self.value() for _ in range(self.steps)]
        names = [step.name for step in steps]
        self.nodes.append(helper.make_node("Split", [x.name], names, num_outputs=self.steps))
        return steps

    def fire(self, decay: float, x: Tensor) -> Tensor:
        v, *currents = self.split(x) if self.has_fired else [x] * self.steps
        self.has_fired = True
        spikes = [self.exceeds_one(v)]
        for current in currents:
            v = self.constant(np.float32(decay)) * (v - spikes[-1]) + current
            spikes.append(self.exceeds_one(v))
        return self.op("Concat", *spikes, axis=0)


def build(network: StandIn) -> Runner | None:
    if not network.repeat:
        return None
    ops, samples = Unrolled(network.repeat), network.tile[0]
    x = ops.value()
    sums = ops.op("Sum", *ops.split(ops.chain(network.layers, x)))
    session = start_session(ops, x.declaration((samples, *network.frame)), sums.declaration())
    return Formulation(hoists=True, group=samples).group_by_group(
        lambda images: session.run(None, {x.name: images[:, 0]})[0]
    )
