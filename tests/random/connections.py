"""Random ops that weigh, multiply and add values. Each adds to a network and gives its frame."""

from math import prod

import numpy as np
import values
import windows
from network import tensor, widest
from views import as_image, delays, optional_name, reshape
from windows import along, padding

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


def linear(dice, net, source, size=None):
    source = reshape(net, source, (source.size,))
    size = size or min(values.width(dice), max(MOST_WEIGHTS // source.size, 1))
    shape = (source.size, size)
    operands = weights_and_bias(dice.part(), net, source, shape, source.size, size)
    op, history = "linear", 0
    if prod(shape) < MOST_WEIGHTS / 8 and dice.chance(0 if net.fusable else 0.12):
        op, history = "delayed_linear", dice.between(0, 9)
        operands += " " + delays(dice, net, shape, history)
    text = f"snn.{op} NAME {source.name}, {operands} : {source.type} -> RESULT"
    return net.op(text, [source], (size,), "f32", work=prod(shape) * (history + 1))


def linear_by_rows(dice, net, source, size=None):
    """Along the last axis, as for each token of a transformer."""
    *leading, inputs = source.shape
    room = min(MOST_WEIGHTS // inputs, MOST_VALUES // prod(leading))
    size = size or min(values.width(dice), max(room, 1))
    operands = weights_and_bias(dice.part(), net, source, (inputs, size), inputs, size)
    text = f"snn.linear NAME {source.name}, {operands} : {source.type}, {tensor((inputs, size))}"
    net.traits.update(["a linear for each token"] * bool(leading))
    return net.op(f"{text} -> RESULT", [source], (*leading, size), "f32", work=source.size * size)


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


def kind_of_sum(dice, net, sources, bound):
    """A sum of integers is f32 if it might not fit counts, and sometimes anyway."""
    if widest(sources) == "f32":
        return "f32"
    if bound <= LARGEST_SUM and not dice.chance(0.3):
        return "counts"
    net.traits.add("integers summed to f32")
    return "f32"


def matmul(dice, net, lhs, rhs):
    depth = lhs.shape[-1]
    shape = (*np.broadcast_shapes(lhs.shape[:-2], rhs.shape[:-2]), lhs.shape[-2], rhs.shape[-1])
    bound, typical = depth * lhs.bound * rhs.bound, depth**0.7 * lhs.typical * rhs.typical
    kind = kind_of_sum(dice, net, [lhs, rhs], bound)
    operands = f"{lhs.name}, {rhs.name} : {lhs.type}, {rhs.type}"
    text = f"snn.matmul {optional_name(dice)}{operands} -> RESULT"
    work = 2 * depth * prod(shape)
    return net.op(text, [lhs, rhs], shape, kind, work=work, bound=bound, typical=typical)


def add(net, terms):
    kind, bound = widest(terms, "counts"), sum(term.bound for term in terms)
    if kind == "counts" and bound > LARGEST_SUM:
        return terms[0]
    text = f"snn.add {', '.join(term.typed for term in terms)}"
    typical = float(np.hypot.reduce([term.typical for term in terms]))
    return net.op(text, terms, terms[0].shape, kind, bound=bound, typical=typical)
