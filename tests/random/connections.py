"""Random ops that weigh, add and move values. Each adds to a network and gives its frame."""

from math import prod

import numpy as np
import values
import windows
from network import tensor
from windows import along

KINDS = ["spikes", "counts", "f32"]
LARGEST_SUM = 65535
MOST_WEIGHTS = 40_000
MOST_VALUES = 3000


def parameter(dice, net, array):
    """The array, sometimes by way of arithmetic that keeps it finite and of about its size."""
    if not dice.chance(0.1):
        return net.parameter(array)
    kind = tensor(array.shape)
    if array.ndim == 2 and dice.chance(0.5):
        return net.constant(
            f"snn.transpose {net.parameter(array.T)} : {tensor(array.T.shape)} -> {kind}"
        )
    stored = net.parameter(array)
    match dice.pick("clip", "unary", "binary", "through exp"):
        case "clip":
            return net.constant(f"snn.clip {stored} to [-0.25, 0.875] : {kind}")
        case "unary":
            return net.constant(f"{dice.pick('math.absf', 'math.tanh')} {stored} : {kind}")
        case "binary":
            op = dice.pick("addf", "subf", "mulf", "divf", "minimumf", "maximumf")
            number = {"addf": 0.01, "subf": 0.01, "divf": 1.1, "maximumf": -0.1}.get(op, 0.9)
            other = net.constant(f"arith.constant dense<{number}> : {kind}")
            return net.constant(f"arith.{op} {stored}, {other} : {kind}")
    for op in ("math.tanh", "arith.negf", "math.exp", "math.sqrt", "math.log", "arith.negf"):
        stored = net.constant(f"{op} {stored} : {kind}")
    return stored


def weights_and_bias(dice, net, source, shape, fan_in, outputs, biased=0.4):
    text = parameter(dice.part(), net, values.weights(dice, shape, fan_in, source.typical))
    if dice.chance(biased):
        text += f" bias({parameter(dice.part(), net, values.uniform(dice, outputs, -0.2, 0.3))})"
    return text


def delays(dice, net, shape, most):
    return f"by {net.parameter(values.uniform(dice, shape, 0, most))} up_to {most}"


def linear(dice, net, source, size=None):
    source = reshape(net, source, (source.size,))
    size = size or min(values.width(dice), max(MOST_WEIGHTS // source.size, 1))
    shape = (source.size, size)
    operands = weights_and_bias(dice.part(), net, source, shape, source.size, size)
    op, history = "linear", 0
    if prod(shape) < MOST_WEIGHTS / 8 and dice.chance(net.gathering * 0.12):
        op, history = "delayed_linear", dice.between(0, 9)
        operands += " " + delays(dice, net, shape, history)
    text = f"snn.{op} NAME {source.name}, {operands} : {source.type} -> RESULT"
    return net.op(text, [source], (size,), "f32", work=prod(shape) * (history + 1))


def padding(axes):
    before, after = along(axes, "before"), along(axes, "after")
    return f"padding {before if before == after else before + after}"


def conv(dice, net, source, channels=None, keeps_size=False, biased=0.4):
    source = as_image(dice.part(), net, source)
    inputs, *sizes = source.shape
    lopsided = dice.chance(0.2)
    axes = [
        windows.size_keeping_axis(dice.part(), size)
        if keeps_size
        else windows.convolution_axis(dice.part(), size, lopsided)
        for size in sizes
    ]
    pixels = prod(along(axes, "output"))
    channels = channels or min(values.channels(dice), max(MOST_VALUES // pixels, 1))
    groups = windows.groups(dice, inputs, channels)
    shape = (channels, inputs // groups, *along(axes, "kernel"))
    operands = weights_and_bias(dice.part(), net, source, shape, prod(shape[1:]), channels, biased)
    text = (
        f"snn.conv NAME {source.name}, {operands} stride {along(axes, 'stride')} {padding(axes)} "
        f"dilation {along(axes, 'dilation')}\n    : {source.type}, {tensor(shape)} -> RESULT"
    )
    gives = (channels, *along(axes, "output"))
    return net.op(text, [source], gives, "f32", work=2 * prod(shape) * pixels)


def pool(dice, net, source):
    source = as_image(dice.part(), net, source)
    overlapping = dice.chance(0.2)
    axes = [windows.pool_axis(dice.part(), size, overlapping) for size in source.shape[1:]]
    taps = prod(along(axes, "kernel"))
    if source.bound * taps > LARGEST_SUM:
        return source
    text = (
        f"snn.sum_pool {source.name} kernel {along(axes, 'kernel')} "
        f"stride {along(axes, 'stride')} {padding(axes)} : {source.type} -> RESULT"
    )
    gives = (source.shape[0], *along(axes, "output"))
    estimates = {"bound": source.bound * taps, "typical": source.typical * taps**0.7}
    return net.op(text, [source], gives, widest([source], "counts"), **estimates)


def widest(frames, at_least="spikes"):
    return max([at_least, *(frame.kind for frame in frames)], key=KINDS.index)


def add(net, terms):
    kind, bound = widest(terms, "counts"), sum(term.bound for term in terms)
    if kind == "counts" and bound > LARGEST_SUM:
        return terms[0]
    text = f"snn.add {', '.join(term.typed for term in terms)}"
    typical = float(np.hypot.reduce([term.typical for term in terms]))
    return net.op(text, terms, terms[0].shape, kind, bound=bound, typical=typical)


def moved(net, text, sources, shape):
    """An op that changes no value."""
    bound, typical = max(along(sources, "bound")), max(along(sources, "typical"))
    return net.op(text, sources, shape, widest(sources), bound=bound, typical=typical)


def reshape(net, source, shape):
    if source.shape == shape:
        return source
    return moved(net, f"snn.reshape {source.typed} -> RESULT", [source], shape)


def as_image(dice, net, source):
    if len(source.shape) > 1:
        return source

    def divisor(size):
        return dice.pick(*(number for number in range(1, 17) if size % number == 0))

    channels = divisor(source.size)
    rows = divisor(source.size // channels)
    return reshape(net, source, (channels, rows, source.size // channels // rows))


def channels_last(dice, net, source):
    source = as_image(dice, net, source)
    shape = (*source.shape[1:], source.shape[0])
    return moved(net, f"snn.channels_last {source.typed} -> RESULT", [source], shape)


def part_of(dice, net, source, shape=None):
    if not shape:
        shape = (dice.between(1, source.shape[0]), *source.shape[1:])
    first = dice.between(0, source.size - prod(shape))
    text = f"snn.slice {source.name} from {first} : {source.type} -> RESULT"
    return moved(net, text, [source], shape)


def concat(net, sources):
    text = f"snn.concat {', '.join(along(sources, 'typed'))} -> RESULT"
    return moved(net, text, sources, (sum(along(sources, "size")),))


def delay(dice, net, source):
    by = delays(dice, net, source.shape, dice.pick(0, 1, 2, 3, 7, 20))
    return moved(net, f"snn.delay {source.name} {by} : {source.type}", [source], source.shape)
