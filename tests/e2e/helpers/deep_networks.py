"""Networks in which rounding spreads or grows, each with a NumPy simulation in either precision."""

import numpy as np
from handwritten import random_spikes, write_model

OUTPUTS = 10


def faulty(weights, name, weight=0.0, gain=1.0):
    """The weights, with a layer that is too strong or one weight in it that is off."""
    matrix = weights[name] * np.float32(gain)
    matrix[3, 5] += weight
    return weights | {name: matrix}


class Spiking:
    """Layers of leaky neurons and a leaky readout. With `loops`, each layer also feeds itself."""

    def __init__(self, depth, width, loops=False, decay=0.9):
        random = np.random.default_rng(depth)
        shapes = {f"w{layer}": width for layer in range(depth)} | {"out": OUTPUTS}
        shapes |= {f"r{layer}": width for layer in range(depth if loops else 0)}
        self.depth, self.width, self.loops, self.decay = depth, width, loops, decay
        self.weights = {
            name: random.normal(0, 1.5 / width**0.5, (width, size)).astype(np.float32)
            for name, size in shapes.items()
        }

    def write(self, folder):
        spikes, reals = f"<{self.width} x spikes>", f"<{self.width} x f32>"
        body, source = "", "%x"
        for n in range(self.depth):
            body += f"%i{n} = snn.linear {source}, %w{n} : {spikes} -> {reals}\n"
            current, source = f"%i{n}", f"%s{n}"
            if self.loops:
                body += f"%b{n} = snn.linear %before, %r{n} : {spikes} -> {reals}\n"
                body += f"%j{n} = snn.add %i{n} : {reals}, %b{n} : {reals}\n"
                current = f"%j{n}"
            body += f"""{source} = snn.lif "l{n}" {current} decay({self.decay}) threshold(1.0)
                reset(subtract, immediate) : {reals} -> {spikes}\n"""
        out = f"<{OUTPUTS} x f32>"
        body += f"""%top = snn.linear {source}, %out_ : {spikes} -> {out}
            %y = snn.li "readout" %top decay(0.9) : {out} -> {out}"""
        weights = {name.replace("out", "out_"): w for name, w in self.weights.items()}
        carried = (source, spikes) if self.loops else None
        return write_model(folder, spikes[1:-1], out[1:-1], body, carried=carried, **weights)

    def inputs(self, samples, steps):
        return random_spikes((samples, steps, self.width))

    def simulate(self, inputs, dtype, weights=None, zero_reset=None):
        """`zero_reset` is a layer that resets to zero in error."""
        w = {name: matrix.astype(dtype) for name, matrix in (weights or self.weights).items()}
        v = np.zeros((self.depth, len(inputs), self.width), dtype)
        before, readout, steps = v[0].copy(), 0, []
        for s in inputs.swapaxes(0, 1).astype(dtype):
            for n in range(self.depth):
                current = s @ w[f"w{n}"] + (before @ w[f"r{n}"] if self.loops else 0)
                u = dtype(self.decay) * v[n] + current
                s = (u > 1).astype(dtype)
                v[n] = u * (1 - s) if n == zero_reset else u - s
            before = s
            readout = dtype(0.9) * readout + s @ w["out"]
            steps.append(readout)
        return np.stack(steps, axis=1)


class Smooth:
    """Layers of tanh units that amplify small errors: each feeds the next, and with `loops` the
    last feeds the first."""

    def __init__(self, depth, width, strength, loops=False):
        random = np.random.default_rng(depth)
        self.depth, self.width, self.loops = depth, width, loops
        self.weights = {
            f"w{layer}": random.normal(0, strength / width**0.5, (width, width)).astype(np.float32)
            for layer in range(depth)
        }

    def write(self, folder):
        reals = f"<{self.width} x f32>"
        body = f"%sum = snn.add %x : {reals}, %before : {reals}\n" if self.loops else ""
        source = "%sum" if self.loops else "%x"
        for n in range(self.depth):
            body += f"%i{n} = snn.linear {source}, %w{n} : {reals} -> {reals}\n"
            source = "%y" if n + 1 == self.depth else f"%h{n}"
            body += f"""{source} = snn.cell "l{n}" (%u = %i{n} : {reals}) -> {reals} {{
                %t = math.tanh %u : f32
                snn.next %t : f32
            }}\n"""
        carried = ("%y", reals) if self.loops else None
        return write_model(folder, reals[1:-1], reals[1:-1], body, carried=carried, **self.weights)

    def inputs(self, samples, steps):
        random = np.random.default_rng(0)
        return random.normal(0, 0.2, (samples, steps, self.width)).astype(np.float32)

    def simulate(self, inputs, dtype, weights=None):
        h, steps = 0, []
        for x in inputs.swapaxes(0, 1).astype(dtype):
            h = x + h if self.loops else x
            for matrix in (weights or self.weights).values():
                h = np.tanh(h @ matrix.astype(dtype))
            steps.append(h)
        return np.stack(steps, axis=1)
