"""Random ops that change no value. Each adds to a network and gives its frame."""

from math import ceil, prod

import values
from network import widest
from windows import along

MOST_CHANNELS = 64


def moved(net, text, sources, shape):
    bound, typical = max(along(sources, "bound")), max(along(sources, "typical"))
    return net.op(text, sources, shape, widest(sources), bound=bound, typical=typical)


def reshape(net, source, shape):
    if source.shape == shape:
        return source
    return moved(net, f"snn.reshape {source.typed} -> RESULT", [source], shape)


def regroup(dice, net, source, rank=None):
    """A reshape whose axes may cut across those of the source."""
    return reshape(net, source, values.factors(dice, source.size, rank or dice.between(1, 4)))


def with_axes(dice, net, source):
    """A frame of two axes or more."""
    return source if len(source.shape) > 1 else regroup(dice, net, source, dice.pick(2, 2, 3, 4))


def as_image(dice, net, source):
    if len(source.shape) in (2, 3) and source.shape[0] <= MOST_CHANNELS:
        return source
    channels = values.divisor(dice, source.size, 16)
    rows = values.divisor(dice, source.size // channels, 16)
    return reshape(net, source, (channels, rows, source.size // channels // rows))


def channels_last(dice, net, source):
    source = with_axes(dice, net, source)
    shape = (*source.shape[1:], source.shape[0])
    return moved(net, f"snn.channels_last {source.typed} -> RESULT", [source], shape)


def permute(dice, net, source, axes=None):
    if axes is None:
        source = source if dice.chance(0.05) else with_axes(dice, net, source)
        axes = dice.shuffled(reversed(range(len(source.shape))))
    written = values.written_axes(dice, axes, len(axes))
    text = (
        f"snn.permute {optional_name(dice)}{source.name} axes {written} : {source.type} -> RESULT"
    )
    return moved(net, text, [source], [source.shape[axis] for axis in axes])


def transpose(dice, net, source):
    *leading, rows, columns = range(len(source.shape))
    return permute(dice, net, source, [*leading, columns, rows])


def optional_name(dice):
    return "" if dice.chance(0.3) else "NAME "


def part_of(dice, net, source, shape=None, first=None):
    """By default some indices of the first axis, or as many values from anywhere."""
    shape = shape or (dice.between(1, source.shape[0]), *source.shape[1:])
    if first is None:
        first = dice.between(0, source.size - prod(shape))
        first -= first % prod(source.shape[1:]) * dice.chance(0.5)
    text = f"snn.slice {source.name} from {first} : {source.type} -> RESULT"
    return moved(net, text, [source], shape)


def concat(net, sources, shape=None):
    text = f"snn.concat {', '.join(along(sources, 'typed'))} -> RESULT"
    return moved(net, text, sources, shape or (sum(along(sources, "size")),))


def join(dice, net, source):
    """A concat with an earlier frame: along the first axis where that fits, or in any shape."""
    alike = [frame for frame in net.frames if frame.shape[1:] == source.shape[1:]]
    other = dice.pick(*reversed(alike if dice.chance(0.5) else net.frames))
    if other in alike:
        shape = (source.shape[0] + other.shape[0], *source.shape[1:])
    else:
        shape = values.factors(dice, source.size + other.size, dice.pick(1, 1, 2, 3))
    return concat(net, [source, other][:: dice.pick(1, -1)], shape)


def can_fill(source, shape):
    return 3 * source.size >= prod(shape)


def fill(dice, net, source, shape):
    """A frame of this shape and of the source's kind, cut from up to three copies of it."""
    if source.size < prod(shape):
        source = concat(net, [source] * ceil(prod(shape) / source.size))
    if source.size > prod(shape):
        return part_of(dice, net, source, shape)
    return reshape(net, source, shape)


def delays(dice, net, shape, most):
    return f"by {net.parameter(values.uniform(dice, shape, 0, most))} up_to {most}"


def delay(dice, net, source):
    by = delays(dice, net, source.shape, dice.pick(0, 1, 2, 3, 7, 20))
    return moved(net, f"snn.delay {source.name} {by} : {source.type}", [source], source.shape)
