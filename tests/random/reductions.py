"""Random pools, reductions along axes and normalisations."""

from math import prod

import values
import windows
from connections import LARGEST_SUM, kind_of_sum, parameter
from network import widest
from views import as_image, optional_name
from windows import along


def pooling(dice, source, op):
    """The text of a pool, the shape that it gives and the size of its window."""
    if dice.chance(0.2):
        axes = [windows.lopsided_pool_axis(dice.part(), size) for size in source.shape[1:]]
    else:
        overlapping = dice.chance(0.2)
        axes = [windows.pool_axis(dice.part(), size, overlapping) for size in source.shape[1:]]
    kernel, stride = along(axes, "kernel"), along(axes, "stride")
    clauses = f"kernel {kernel}" + f" stride {stride}" * (stride != kernel)
    text = (
        f"snn.{op} {optional_name(dice)}{source.name} {clauses} {windows.padding(axes)} "
        f": {source.type} -> RESULT"
    )
    return text, (source.shape[0], *along(axes, "output")), prod(kernel)


def sum_pool(dice, net, source):
    source = as_image(dice.part(), net, source)
    text, shape, taps = pooling(dice.part(), source, "sum_pool")
    if source.bound * taps > LARGEST_SUM:
        return source
    estimates = {"bound": source.bound * taps, "typical": source.typical * taps**0.7}
    return net.op(text, [source], shape, widest([source], "counts"), **estimates)


def max_pool(dice, net, source):
    source = as_image(dice.part(), net, source)
    text, shape, _ = pooling(dice.part(), source, "max_pool")
    return largest(net, text, source, shape)


def largest(net, text, source, shape):
    estimates = {"bound": source.bound, "typical": source.typical * 1.5}
    return net.op(text, [source], shape, source.kind, work=source.size, **estimates)


def along_axes(dice, net, source, keeps_axes=False):
    """A sum, a mean or a maximum."""
    op, rank = dice.pick("sum", "mean", "max"), len(source.shape)
    count = rank if dice.chance(0.1) else dice.between(1, max(rank - 1, 1))
    axes = dice.shuffled(range(rank))[:count]
    if keeps_axes or dice.chance(0.4):
        shape = [1 if axis in axes else length for axis, length in enumerate(source.shape)]
    else:
        shape = [length for axis, length in enumerate(source.shape) if axis not in axes] or [1]
    text = (
        f"snn.{op} {optional_name(dice)}{source.name} axes {values.written_axes(dice, axes, rank)} "
        f": {source.type} -> RESULT"
    )
    if op == "max":
        return largest(net, text, source, shape)
    terms = source.size // prod(shape)
    bound, typical = source.bound * terms, source.typical * terms**0.7
    if op == "mean":
        return net.op(text, [source], shape, "f32", work=source.size, typical=typical / terms)
    kind = kind_of_sum(dice, net, [source], bound)
    return net.op(text, [source], shape, kind, work=source.size, bound=bound, typical=typical)


def softmax(dice, net, source):
    text = f"snn.softmax {optional_name(dice)}{source.typed}{optional_result(dice, source)}"
    typical = source.shape[-1] ** -0.8
    return net.op(text, [source], source.shape, "f32", work=20 * source.size, typical=typical)


def optional_result(dice, source):
    return " -> RESULT" * (source.kind != "f32" and dice.chance(0.5))


def batch_norm(dice, net, source, axis=None):
    """Its statistics are about those of the source, so that neurons can follow it."""
    rank = len(source.shape)
    axis = dice.between(0, rank - 1) if axis is None else axis

    def per_channel(low, high):
        return values.uniform(dice.part(), source.shape[axis], low, high)

    mean = parameter(dice.part(), net, per_channel(-0.4, 0.6) * source.typical)
    variance = per_channel(0.25, 2) * source.typical**2
    epsilon = dice.pick("1.0e-5", "1e-3", "0")
    if epsilon != "0" and dice.chance(0.1):  # A channel that training never moved.
        variance[dice.between(0, len(variance) - 1)] = 0
    clauses = f"mean({mean}) variance({net.parameter(variance)})"
    if not dice.chance(0.3):
        scale = per_channel(-0.5, 1.5)
        if dice.chance(0.15):
            scale[:: dice.between(2, 5)] = dice.pick(0, -0.0, 1e-40, 1e20)
        clauses += f" scale({parameter(dice.part(), net, scale)})"
    if not dice.chance(0.3):
        clauses += f" shift({parameter(dice.part(), net, per_channel(-0.2, 0.4))})"
    clauses += f" epsilon({epsilon})"
    if axis or dice.chance(0.2):
        clauses += f" axis({values.written_axes(dice, [axis], rank)[0]})"
    text = f"snn.batch_norm {optional_name(dice)}{source.name} {clauses} : {source.type}"
    return net.op(text + optional_result(dice, source), [source], source.shape, "f32")


def layer_norm(dice, net, source):
    clauses = ""
    for role, low, high in [("scale", -0.5, 1.5), ("shift", -0.2, 0.4)]:
        if not dice.chance(0.3):
            drawn = values.uniform(dice.part(), source.shape[-1], low, high)
            clauses += f" {role}({parameter(dice.part(), net, drawn)})"
    clauses += f" epsilon({dice.pick('1.0e-5', '1e-3', '0')})"
    text = f"snn.layer_norm {optional_name(dice)}{source.name}{clauses} : {source.type}"
    text += optional_result(dice, source)
    return net.op(text, [source], source.shape, "f32", work=10 * source.size)
