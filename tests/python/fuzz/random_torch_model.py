"""Draws a PyTorch model. Each layer is tried on a probe, which gives its sizes and its scale."""

import torch
from arrangements import Loop, Skipped, Swapped, Whole
from choices import Choices, Drawn
from mixing_layers import convolution, norm, pool, product, reduction
from moving_layers import moving
from pointwise_layers import pointwise
from stateful_layers import delay_line, neuron
from time_layers import causal, over_time, trap
from torch import nn

_ANY_LEADING_AXES = [pointwise] * 3 + [moving] * 3 + [product] * 2 + [reduction]
_ONE_LEADING_AXIS = [convolution, convolution, pool, pool, norm]
_STATELESS = _ANY_LEADING_AXES + _ONE_LEADING_AXIS
_STATEFUL = [neuron] * 4 + [delay_line]


def _is_lively(probe):
    """A layer that forgets its input would hide mistakes in all that comes before it."""
    frame = probe[0, 0]
    return (
        1 <= frame.ndim <= 3
        and 1 <= frame.numel() <= 6**3
        and probe.abs().max() < 100
        and probe.std(0).max() > 0.02
    )


class Head(nn.Module):
    """One output: a block's results, perhaps reduced over time and with layers after that."""

    def __init__(self, source, reduce=None, layers=()):
        super().__init__()
        self.source, self.reduce, self.layers = source, reduce, nn.Sequential(*layers)

    def forward(self, sequences, time):
        x = sequences[self.source]
        return self.layers(self.reduce(x, time)) if self.reduce else x

    def __str__(self):
        return ", ".join(map(str, [f"block {self.source}", self.reduce or "all", *self.layers]))


class RandomModel(nn.Module):
    def __init__(self, seed):
        super().__init__()
        choices = Choices(seed)
        self.kind = choices.choice(["spikes", "counts", "real"])
        self.batch, self.steps = choices.size(1, 3), choices.size(6, 10)
        self.frame = [choices.size() for _ in range(choices.choice([1, 1, 2, 3]))]
        self.time, self.is_still = choices.randint(0, 1), choices.chance(0.15)
        self.has_trap = not self.is_still and choices.chance(0.12)
        self.blocks, self.heads = nn.ModuleList(), nn.ModuleList()

        # Probes have the batch first, whatever the model has.
        probe = choices.values(self.kind, 12, 1 if self.is_still else 8, *self.frame)
        with torch.no_grad():
            probes = self._draw_blocks(choices, probe)
            earlier = [choices.randrange(len(probes)) for _ in range(choices.choice([0, 0, 1, 2]))]
            for source in [len(probes) - 1, *earlier]:
                self.heads.append(_draw_head(choices, source, probes[source]))
        self.eval()

    def _draw_blocks(self, choices, probe):
        """Gives the probe after each block."""
        probes = []

        def add(block, result):
            self.blocks.append(block)
            probes.append(result)

        if self.is_still:
            add(*_draw_still(choices, probe, self.steps))
        is_one_loop = choices.chance(0.3)
        count = 1 if is_one_loop else choices.randint(2, 5)
        trap_at, loop_at = choices.randrange(count), choices.randrange(count)
        for index in range(count):
            probe = probes[-1] if probes else probe
            if self.has_trap and index == trap_at:
                add(trap(choices, self.steps), probe)
            if index == loop_at or choices.chance(0.2):
                length = choices.randint(3, 6) if is_one_loop else choices.randint(1, 2)
                block, result = _draw_loop(choices, probe, length)
            else:
                block, result = _draw_whole(choices, probe)
            if result.shape == probe.shape and _is_lively(probe + result) and choices.chance(0.2):
                block, result = Skipped(block), probe + result
            add(Swapped(block) if choices.chance(0.15) else block, result)
        return probes

    def forward(self, x):
        sequences = []
        for block in self.blocks:
            x = block(x, self.time)
            sequences.append(x)
        results = tuple(head(sequences, self.time) for head in self.heads)
        return results if len(results) > 1 else results[0]

    @property
    def options(self):
        if self.is_still:
            return {"input": self.kind, "time_axis": None, "steps": self.steps}
        return {"input": self.kind, "time_axis": self.time}

    @property
    def batch_axes(self):
        return [0 if head.reduce else 1 - self.time for head in self.heads]

    def input_shape(self, batch, steps):
        if self.is_still:
            return batch, *self.frame
        return (batch, steps, *self.frame) if self.time else (steps, batch, *self.frame)

    def __str__(self):
        lines = [f"example {list(self.input_shape(self.batch, self.steps))} {self.options}"]
        lines += [f"block {index}: {block}" for index, block in enumerate(self.blocks)]
        return "\n".join(lines + [f"output: {head}" for head in self.heads])


def _draw_layer(choices, makers, probe):
    """Gives a layer that suits the probe, its maker, and the probe after it."""
    for _ in range(200):
        maker = choices.choice(makers)
        if maker in (convolution, pool) and probe.ndim < 4:
            continue
        layer = maker(choices, probe.flatten(0, 1))
        if maker is causal:
            block = layer
        elif maker in _STATEFUL:
            block = Loop(choices, [layer], [True])
        else:
            block = Whole(layer, folded=True)
        try:
            result = block(probe, 1)
        except (RuntimeError, ValueError):  # The sizes do not suit, as with too wide a kernel.
            continue
        if _is_lively(result):
            return layer, maker, result
    raise RuntimeError("no layer suits the probe")


def _draw_loop(choices, probe, length, steps=None):
    layers, stateful, with_state = [], [], choices.randrange(length)
    for index in range(length):
        makers = _STATEFUL if index == with_state or choices.chance(0.2) else _STATELESS
        layer, maker, probe = _draw_layer(choices, makers, probe)
        layers.append(layer)
        stateful.append(maker in _STATEFUL)
    return Loop(choices, layers, stateful, steps), probe


def _draw_whole(choices, probe):
    layer, maker, probe = _draw_layer(choices, _STATELESS + [causal] * 3, probe)
    if maker is causal:
        return layer, probe
    return Whole(layer, folded=maker in _ONE_LEADING_AXIS or choices.chance(0.3)), probe


def _draw_still(choices, probe, steps):
    """The block that turns a still input into a sequence."""
    probe = probe.repeat_interleave(steps, 1)
    if choices.chance(0.5):
        return _draw_loop(choices, probe, choices.randint(1, 3), steps)
    label, function = choices.named(
        {
            "repeat": lambda x, time: x.repeat(steps, *[1] * x.ndim).transpose(0, time),
            "expand": lambda x, time: x.expand(steps, *x.shape).transpose(0, time),
            "stack": lambda x, time: torch.stack([x] * steps, time),
        }
    )
    return Drawn(f"still_{label}", function), probe


def _draw_head(choices, source, probe):
    reduce = over_time(choices)
    probe = reduce(probe, 1).unsqueeze(1)
    if choices.chance(0.5) or not _is_lively(probe):
        return Head(source)
    layers = []
    for _ in range(choices.randint(0, 2)):
        layer, _, probe = _draw_layer(choices, _STATELESS, probe)
        layers.append(layer)
    return Head(source, reduce, layers)
