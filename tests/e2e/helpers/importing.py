"""What the tests of the importers share: small nodes, and running a model that they write."""

import random
from itertools import pairwise

import numpy as np
from nir_files import graph, node, write_nir
from programs import SNNCC, refusal, run

NIR = ("--from", "nir", "--set", "dt=1")
# The same conventions, as --semantics takes them, but with another step.
STANDARD = {
    "dt": 0.5,
    "decay": "euler",
    "v_gain": "nir",
    "i_gain": "nir",
    "fire": "gt",
    "reset": "zero",
    "reset_timing": "immediate",
    "output_delay": 0,
    "v_min": None,
    "weight_layout": "out_in",
    "subgraph_input": "as_written",
    "flatten_order": "chw",
}


class Workbench:
    """Runs `snncc reference` on a model, which is a path or a NIR node."""

    def __init__(self, folder):
        self.folder = folder
        self.warnings = ""

    def command(self, model, inputs, options):
        if isinstance(model, dict):
            model = write_nir(self.folder / "net.nir", model)
        np.save(self.folder / "x.npy", inputs)
        files = [model, self.folder / "x.npy", "-o", self.folder / "y.npy"]
        return [SNNCC, "reference", *files, *options]

    def output(self, model, inputs, *options, warns=False):
        """[batch, time, ...]. What the command printed is kept in `warnings`."""
        self.warnings = run(*self.command(model, inputs, options)).stderr
        assert ("warning: " in self.warnings) if warns else not self.warnings, self.warnings
        return np.load(self.folder / "y.npy")

    def text(self, model, *options):
        """What `--emit mlir` makes of a NIR node."""
        path = self.folder / "net.mlir"
        run(
            SNNCC, write_nir(self.folder / "net.nir", model), "--emit", "mlir", "-o", path, *options
        )
        return path.read_text()

    def refuses(self, model, *options, naming, inputs=None):
        inputs = np.zeros((1, 1, 1)) if inputs is None else inputs
        return refusal(*self.command(model, inputs, options), naming=naming)


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def counts(width, steps=40, seed=0):
    return np.random.default_rng(seed).integers(0, 3, (2, steps, width)).astype(np.uint8)


def eighths(*shape, seed=0):
    """Numbers on which the arithmetic of small networks is exact."""
    return np.random.default_rng(seed).integers(-5, 9, shape) / 8


def port(kind, *shape):
    return node(kind, shape=list(shape))


def linear(weight):
    return node("Linear", weight=np.asarray(weight, float))


def lif(**fields):
    """With dt = 1 it has a decay of 1/2 and, by NIR's equations, a gain of 1."""
    return node("LIF", **{"tau": 2.0, "r": 2.0, "v_leak": 0.0, "v_threshold": 1.0, **fields})


def relay():
    """With dt = 1 it outputs its input, so a loop of these shows which edges lag."""
    return node("LI", tau=1.0, r=1.0, v_leak=0.0)


def edges(text):
    """As in "a>b>c a>c"."""
    paths = [path.split(">") for path in text.split()]
    return [(path[i], path[i + 1]) for path in paths for i in range(len(path) - 1)]


def network(wiring, width=3, **nodes):
    """From "x" to "y"."""
    return graph({"x": port("Input", width), "y": port("Output", width), **nodes}, edges(wiring))


def shuffled(root, seed):
    """The same flat graph under other names, and with its edges in another order."""
    rng = random.Random(seed)
    numbers = rng.sample(range(100), len(root["nodes"]))
    names = {name: f"{number}.n" for name, number in zip(root["nodes"], numbers, strict=True)}
    pairs = [(names[a], names[b]) for a, b in root["edges"]]
    rng.shuffle(pairs)
    return graph({names[name]: value for name, value in root["nodes"].items()}, pairs)


def conv(weight, **fields):
    return node(f"Conv{weight.ndim - 2}d", weight=weight, **fields)


def series(shape, **nodes):
    """Each node feeds the next, from an Input "x" of this shape to an Output "y" of any."""
    nodes = {"x": port("Input", *shape), **nodes, "y": port("Output")}
    return graph(nodes, list(pairwise(nodes)))


def frames(*shape, steps=6):
    return counts(np.prod(shape), steps).reshape(2, steps, *shape)
