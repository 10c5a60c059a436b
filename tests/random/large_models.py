"""Random models that are large enough for the forms that the CPU keeps for published networks."""

from math import prod

import connections as ops
import numpy as np
import values
import views
from network import Network
from neurons import neurons
from reductions import max_pool, sum_pool


def fired(dice, net, sums):
    kind = dice.pick("spikes", "spikes", "spikes", "counts")
    return neurons(dice.part(), net, sums, kind, leaks=dice.chance(0.75))


def pooled(dice, net, source):
    pool = dice.pick(None, sum_pool, sum_pool, max_pool)
    return pool(dice.part(), net, source) if pool else source


def input_kind(dice):
    return dice.weighted({"spikes": 2, "counts": 3, "f32": 1.5})


def camera(dice):
    """Frames of several bands."""
    channels = dice.pick(8, 12, 16, 16, 16, 24, 32, 64)
    columns = dice.pick(40, 48, 64, 65, 96, 130)
    rows = dice.between(40_000, 90_000) // (channels * columns) + 1
    net = Network((dice.pick(1, 2, 2), rows, columns), input_kind(dice))
    sums = ops.conv(dice.part(), net, net.frames[0], channels, keeps_size=dice.chance(0.7))
    if dice.chance(0.15):
        carried = net.carry(sums.shape, "spikes")
        net.close(carried, neurons(dice.part(), net, ops.add(net, [sums, carried]), "spikes"))
    else:
        fired(dice.part(), net, sums)
    frame = pooled(dice.part(), net, net.frames[-1])
    if dice.chance(0.3):
        frame = fired(dice.part(), net, ops.conv(dice.part(), net, frame, dice.pick(1, 2, 8)))
    return net, frame


def wide(dice):
    """Convolutions of many channels, with the shortcuts of a residual network."""
    net = Network((dice.pick(1, 3), dice.between(2, 12), dice.between(2, 14)), input_kind(dice))
    channels = dice.pick(24, 32, 32, 40, 44, 64)
    first = fired(dice.part(), net, ops.conv(dice.part(), net, net.frames[0], channels, True))
    first = pooled(dice.part(), net, first)
    if dice.chance(0.3):  # Counts this large take the sums past 32 bits.
        first = ops.add(net, [first] * dice.pick(2, 40))
    sums = ops.conv(dice.part(), net, first, dice.pick(20, 32, 48, 72, 136))
    if dice.chance(0.3):
        spikes = views.as_image(dice.part(), net, fired(dice.part(), net, sums))
        branches = [ops.conv(dice.part(), net, spikes, 32, keeps_size=True) for _ in range(2)]
        if dice.chance(0.5):
            branches = [fired(dice.part(), net, branch) for branch in branches]
        sums = ops.add(net, branches)
    if dice.chance(0.4):
        return net, sums
    return net, pooled(dice.part(), net, fired(dice.part(), net, sums))


def synapses(dice, net, source, size):
    """A matrix that is sparse, or has long delays, or both."""
    shape = (source.size, size)
    density, longest = dice.pick((0.02, 0), (0.005, 0), (1, 12), (1, 40), (0.05, 25))
    weights = values.weights(dice.part(), shape, source.size * density, source.typical)
    operands = net.parameter(weights * (dice.bulk().random(shape) < density))
    op = "delayed_linear" if longest else "linear"
    operands += f" {views.delays(dice, net, shape, longest)}" * bool(longest)
    text = f"snn.{op} NAME {source.name}, {operands} : {source.type} -> RESULT"
    return net.op(text, [source], (size,), "f32", work=2 * prod(shape))


def listed(dice):
    net = Network((dice.between(5, 300),), dice.pick("spikes", "spikes", "counts"))
    sums = synapses(dice.part(), net, net.frames[0], dice.between(100, 500))
    if dice.chance(0.4):
        carried = net.carry(sums.shape, dice.pick("spikes", "spikes", "counts"))
        total = ops.add(net, [sums, synapses(dice.part(), net, carried, sums.size)])
        net.close(carried, neurons(dice.part(), net, total, carried.kind))
        return net, net.frames[-1]
    if dice.chance(0.5):
        sums = synapses(dice.part(), net, fired(dice.part(), net, sums), dice.between(1, 300))
    return net, sums


def deep(dice):
    """Equal layers, which share their code."""
    size = dice.pick(8, 20, 64, 150)
    net = Network((size,), dice.pick("spikes", "counts", "f32"))
    frame, rng = net.frames[0], dice.bulk()
    for _ in range(dice.between(4, 12)):
        weights = net.parameter(np.float32(rng.normal(0.3, 2, (size, size)) / size**0.5))
        text = f"snn.linear NAME {frame.name}, {weights} : {frame.type} -> RESULT"
        sums = net.op(text, [frame], (size,), "f32", work=size * size)
        rule = "decay(0.75) threshold(1.0) reset(subtract, immediate)"
        text = f"snn.lif NAME {sums.name} {rule} : {sums.type} -> RESULT"
        frame = net.op(text, [sums], (size,), "spikes")
    net.traits.add("equal layers")
    return net, frame


def draw_large(dice, folder):
    net, frame = dice.weighted({camera: 4, wide: 4, listed: 3, deep: 1})(dice.part())
    if frame.size > ops.MOST_VALUES:  # Any one spike still changes these sums.
        frame = views.reshape(net, frame, (frame.size,))
        weights = net.parameter(dice.bulk().normal(0, 1, (frame.size, 2)))
        text = f"snn.linear NAME {frame.name}, {weights} : {frame.type} -> RESULT"
        frame = net.op(text, [frame], (2,), "f32", work=2 * frame.size)
    net.traits.add("large")
    return net.finish(frame, folder, net.input.kind)
