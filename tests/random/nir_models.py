"""Random NIR files, with random conventions."""

from dataclasses import dataclass
from math import inf, prod

import values
import windows
from network import Model
from nir_files import graph, node, write_nir
from windows import along

STEP_OF_PRESET = {
    "snntorch": 1e-4,
    "spyx-0.1": 1,
    "spyx-1": 1,
    "norse": 1e-3,
    "sinabs": 1,
    "rockpool": 1e-3,
    "spikingjelly": 1e-4,
    "nir": 0.01,
}
CONVENTIONS = {
    "decay": ("euler", "exp"),
    "v_gain": ("nir", "one", "decay"),
    "i_gain": ("nir", "one", "decay"),
    "fire": ("gt", "ge", "multi"),
    "reset": ("subtract", "zero", "none"),
    "v_start": ("leak", "reset"),
    "reset_timing": ("immediate", "delayed", "guarded"),
    "output_delay": (0, 1),
    "v_min": ("null", 0, -1),
    "flatten_order": ("chw", "hwc"),
}
FIELDS = {
    "IF": ["r", "v_threshold", "v_reset"],
    "LIF": ["tau", "r", "v_leak", "v_threshold", "v_reset"],
    "CubaLIF": ["tau_mem", "tau_syn", "r", "w_in", "v_leak", "v_threshold", "v_reset"],
    "Threshold": ["threshold"],
    "I": ["r"],
    "LI": ["tau", "r", "v_leak"],
    "CubaLI": ["tau_mem", "tau_syn", "r", "w_in", "v_leak"],
}
RANGES = {
    "r": (1, 3),
    "w_in": (1, 2),
    "v_leak": (-0.2, 0.3),
    "v_threshold": (0.3, 1.2),
    "threshold": (0, 1),
    "v_reset": (-0.3, 0.2),
}


@dataclass
class Tip:
    """A node, and the shape that it gives."""

    name: str
    shape: tuple


class Graph:
    def __init__(self, shape, step, transposed, if_gain):
        self.step, self.transposed, self.if_gain = step, transposed, if_gain
        self.nodes, self.edges, self.work = {}, [], 0
        self.input = self.add([], shape, node("Input", shape=shape))

    def add(self, sources, shape, fields):
        name = f"n{len(self.nodes)}"
        self.nodes[name] = fields
        self.edges += [(source.name, name) for source in sources]
        self.work += 30 * prod(shape)
        return Tip(name, tuple(shape))

    def neurons(self, dice, sources):
        kind, shape = dice.pick("IF", "LIF", "CubaLIF", *FIELDS), sources[0].shape
        fields = {
            name: values.uniform(dice.part(), shape, *RANGES[name])
            if name in RANGES
            else values.uniform(dice.part(), shape, 1, 6) * self.step
            for name in FIELDS[kind]
        }
        if kind in ("I", "IF") and self.if_gain == "r_dt":
            fields["r"] = fields["r"] / self.step
        if "v_threshold" in fields and dice.chance(0.1):
            fields["v_threshold"].flat[:: dice.between(1, 9)] = inf
        return self.add(sources, shape, node(kind, **fields))

    def dense(self, dice, source, size):
        inputs = prod(source.shape)
        if len(source.shape) > 1:
            flatten = node("Flatten", start_dim=0, end_dim=-1, input_type=source.shape)
            source = self.add([source], (inputs,), flatten)
        weight = values.weights(dice.part(), (size, inputs), inputs, 0.6)
        fields = node("Linear", weight=weight.T if self.transposed else weight)
        if dice.chance(0.4):
            fields |= node("Affine", bias=values.uniform(dice, size, -0.2, 0.3))
        self.work += weight.size
        return self.add([source], (size,), fields)

    def convolution(self, dice, source):
        inputs, *sizes = source.shape
        axes = [windows.convolution_axis(dice.part(), size, lopsided=False) for size in sizes]
        channels = dice.pick(2, 3, 4, 8, 8, 16)
        groups = windows.groups(dice, inputs, channels)
        shape = (channels, inputs // groups, *along(axes, "kernel"))
        fields = node(
            f"Conv{len(axes)}d",
            weight=values.weights(dice.part(), shape, prod(shape[1:]), 0.6),
            bias=values.uniform(dice, channels, -0.2, 0.3) * dice.chance(0.4),
            stride=along(axes, "stride"),
            padding=along(axes, "before"),
            dilation=along(axes, "dilation"),
            groups=groups,
            input_shape=sizes,
        )
        self.work += 2 * prod(shape) * prod(along(axes, "output"))
        return self.add([source], (channels, *along(axes, "output")), fields)

    def pool(self, dice, source):
        overlapping = dice.chance(0.2)
        axes = [windows.pool_axis(dice.part(), size, overlapping) for size in source.shape[1:]]
        fields = node(
            dice.pick("SumPool2d", "AvgPool2d"),
            kernel_size=along(axes, "kernel"),
            stride=along(axes, "stride"),
            padding=along(axes, "before"),
        )
        return self.add([source], (source.shape[0], *along(axes, "output")), fields)

    def elementwise(self, dice, source):
        kind, field, unit = dice.pick(("Scale", "scale", 0.5), ("Delay", "delay", self.step))
        array = values.uniform(dice, source.shape, 0, 4) * unit
        return self.add([source], source.shape, node(kind, **{field: array}))

    def stage(self, dice, tips):
        """Synapses and their neurons, with perhaps a skip into them and a loop out of them."""
        source = tips[-1]
        if len(source.shape) == 3 and dice.chance(0.5):
            source = self.pool(dice.part(), source)
        if dice.chance(0.25):
            source = self.elementwise(dice.part(), source)
        if len(source.shape) > 1 and dice.chance(0.7):
            return self.neurons(dice.part(), [self.convolution(dice.part(), source)])
        size = min(values.width(dice), 130)
        sources = [source] + [dice.pick(*tips)] * dice.chance(0.3)
        tip = self.neurons(dice.part(), [self.dense(dice.part(), one, size) for one in sources])
        if dice.chance(0.35):
            head = dice.pick(tip, *(other for other in tips[1:] if len(other.shape) == 1))
            back = self.elementwise(dice.part(), tip) if dice.chance(0.2) else tip
            self.edges.append((self.dense(dice.part(), back, head.shape[0]).name, head.name))
        return tip


def draw_nir(dice, folder):
    present = [True] + [dice.chance(chance) for chance in (0.7, 0.3, 0.1)]
    preset, transposed = dice.pick(*STEP_OF_PRESET), dice.chance(0.3)
    # The importer takes a leading axis of size 1 for the batch.
    shape = values.image(dice.part()) if dice.chance(0.4) else (values.width(dice.part()),)
    shape = (max(shape[0], 2), *shape[1:])
    net = Graph(shape, STEP_OF_PRESET[preset], transposed, dice.pick("r", "r_dt"))
    tips = [net.input]
    for is_present in present:
        part = dice.part()
        if is_present:
            tips.append(net.stage(part, tips))
    last = net.dense(dice.part(), tips[-1], dice.between(1, 12)) if dice.chance(0.4) else tips[-1]
    net.add([last], last.shape, node("Output", shape=last.shape))

    settings = [f"dt={net.step}", f"weight_layout={'in_out' if transposed else 'out_in'}"]
    # The fields are no exporter's, so the preset must be overruled.
    settings += [f"if_gain={net.if_gain}", f"reset={dice.pick('subtract', 'zero')}"]
    for key, choices in CONVENTIONS.items():
        part = dice.part()
        if part.chance(0.3):
            is_scoped = key != "flatten_order" and part.chance(0.3)
            scope = f"{part.pick(*tips[1:]).name}:" if is_scoped else ""
            settings.append(f"{scope}{key}={part.pick(*choices)}")
    kind = dice.pick("spikes", "counts", "f32")
    options = ["--from", preset, "--input", kind.replace("f32", "real")]
    options += [word for setting in settings for word in ("--set", setting)]
    stateful = [tip.name for tip in tips if "r" in net.nodes[tip.name]]
    if stateful and dice.chance(0.2):
        options += ["--output-from", f"{dice.pick(*stateful)}.v"]
    path = write_nir(folder / "net.nir", graph(net.nodes, net.edges))
    return Model(path, options, shape, kind, net.work, {".nir"})
