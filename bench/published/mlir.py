"""Writes a stand-in as a .mlir model, with its parameters and its input."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..network import Floats, Shape
from .layers import Conv, Delayed, Dense, Layer, Neurons, Pool, Residual, StandIn


def tensor_type(values: Floats) -> str:
    return f"tensor<{'x'.join(map(str, values.shape))}xf32>"


@dataclass(frozen=True)
class Frame:
    name: str
    shape: Shape
    kind: str

    @property
    def type(self) -> str:
        return f"<{'x'.join(map(str, self.shape))} x {self.kind}>"

    def __str__(self) -> str:
        return f"{self.name} : {self.type}"


class Scan:
    """Collects the ops of one time step, and the parameters that they read."""

    def __init__(self) -> None:
        self.ops: list[str] = []
        self.parameters: dict[str, Floats] = {}
        self.carried: list[tuple[Frame, Frame]] = []  # Each as it is read, and as it is yielded.

    def parameter(self, values: Floats) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = values
        return f"%{name}"

    def weights(self, weights: Floats, bias: Floats | None) -> str:
        return self.parameter(weights) + ("" if bias is None else f" bias({self.parameter(bias)})")

    def op(self, text: str, shape: Shape, kind: str, arrow: bool = True) -> Frame:
        result = Frame(f"%v{len(self.ops)}", shape, kind)
        self.ops.append(f"{result.name} = snn.{text}" + (f" -> {result.type}" if arrow else ""))
        return result

    def chain(self, layers: Sequence[Layer], x: Frame) -> Frame:
        for layer in layers:
            x = self.layer(layer, x)
        return x

    def layer(self, layer: Layer, x: Frame) -> Frame:
        match layer:
            case Dense(weights, bias):
                if len(x.shape) > 1:
                    x = self.op(f"reshape {x}", (math.prod(x.shape),), x.kind)
                text = f"linear {x.name}, {self.weights(weights, bias)} : {x.type}"
                return self.op(text, weights.shape[1:], "f32")
            case Delayed(weights, delays):
                by = f"by {self.parameter(delays.astype(np.float32))} up_to {delays.max()}"
                text = f"delayed_linear {x.name}, {self.parameter(weights)} {by} : {x.type}"
                return self.op(text, weights.shape[1:], "f32")
            case Conv(weights, stride, bias):
                text = f"conv {x.name}, {self.weights(weights, bias)} stride {[stride] * 2}"
                text += f" padding {[layer.padding] * 2} : {x.type}, {tensor_type(weights)}"
                sides = (-(-side // stride) for side in x.shape[1:])
                return self.op(text, (len(weights), *sides), "f32")
            case Pool(side):
                shape = (x.shape[0], x.shape[1] // side, x.shape[2] // side)
                return self.op(f"sum_pool {x.name} kernel {[side] * 2} : {x.type}", shape, "counts")
            case Neurons(decay, None):
                text = f'lif "lif{len(self.ops)}" {x.name} decay({decay}) threshold(1.0)'
                return self.op(f"{text} reset(subtract, immediate) : {x.type}", x.shape, "spikes")
            case Neurons(decay, feedback):
                assert feedback is not None
                before = Frame(f"%before{len(self.carried)}", x.shape, "spikes")
                back = self.layer(Dense(feedback), before)
                current = self.op(f"add {x}, {back}", x.shape, "f32", arrow=False)
                spikes = self.layer(replace(layer, feedback=None), current)
                self.carried.append((before, spikes))
                return spikes
            case Residual(main, shortcut):
                a, b = self.chain(main, x), self.chain(shortcut, x)
                return self.op(f"add {a}, {b}", a.shape, "counts", arrow=False)


def write(network: StandIn, folder: Path) -> list[object]:
    """Writes model.mlir, model.npz and input.npy, and returns the arguments for that input."""
    scan, x = Scan(), Frame("%x", network.frame, network.kind)
    y = scan.chain(network.layers, x)
    carries = [f" carry({', '.join(map(str, side))})" for side in zip(*scan.carried, strict=True)]
    read, yielded = carries or ("", "")
    lines = [
        f'snn.model @net(%in: !snn.seq{x.type}) -> !snn.seq{y.type} weights "model.npz" {{',
        *(f'  %{n} = snn.param "{n}" : {tensor_type(p)}' for n, p in scan.parameters.items()),
        f"  %out = snn.scan (%x = %in : {x.type}){read} -> {y.type} {{",
        *(f"    {op}" for op in scan.ops),
        f"    snn.yield {y}{yielded}",
        "  }",
        f"  snn.return %out : {y.type}",
        "}",
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.mlir").write_text("\n".join(lines) + "\n")
    np.savez(folder / "model.npz", allow_pickle=False, **scan.parameters)
    file = folder / "input.npy"
    np.save(file, network.input[:, 0] if network.repeat else network.input)
    return [file, "--repeat", network.repeat] if network.repeat else [file, "--layout", "btf"]
