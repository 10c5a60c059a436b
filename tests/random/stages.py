"""The stages of a random model. Each adds a few ops that read `source`, and gives their result."""

from math import prod

import connections as ops
import values
import views
from cells import cell
from connections import MOST_VALUES, MOST_WEIGHTS
from neurons import neurons, random_kind
from reductions import along_axes, batch_norm, layer_norm, max_pool, softmax, sum_pool

# The steps of which `chain` picks a few.
MOVES = {sum_pool: 4, max_pool: 3, views.part_of: 2, views.channels_last: 1, views.delay: 1.5}
VIEWS = {views.permute: 5, views.regroup: 3, views.part_of: 2.5, views.join: 2, views.delay: 1}
STATELESS = {views.permute: 2, along_axes: 3, softmax: 1.5, batch_norm: 1, max_pool: 1}
STATELESS |= {layer_norm: 1.5}


def chain(dice, net, source, steps, most=3):
    for step in [dice.part() for _ in range(dice.pick(1, *range(1, most + 1)))]:
        source = step.weighted(steps)(step.part(), net, source)
    return source


def shaped_like(dice, net, source, shape):
    """A frame of this shape that depends on `source`."""
    size = prod(shape)
    if not net.fusable:
        fits_conv = len(shape) in (2, 3) and source.shape[1:] == shape[1:]
        if fits_conv and max(shape[0], source.shape[0]) <= views.MOST_CHANNELS:
            return ops.conv(dice, net, source, channels=shape[0], keeps_size=True)
        if source.shape[:-1] == shape[:-1] and source.shape[-1] * shape[-1] <= MOST_WEIGHTS:
            return ops.linear_by_rows(dice, net, source, shape[-1])
        if views.can_fill(source, shape) and dice.chance(0.4):
            return views.fill(dice, net, source, shape)
        if source.size * size > MOST_WEIGHTS:
            source = views.part_of(dice, net, source, (min(source.size, MOST_WEIGHTS // size + 1),))
    return views.reshape(net, ops.linear(dice, net, source, size), shape)


def partner(dice, net, shape):
    """An operand of this shape and of any kind, which is made from an earlier frame."""
    source = dice.pick(*reversed(net.frames))
    if views.can_fill(source, shape) and not dice.chance(0.3):
        return views.fill(dice.part(), net, source, shape)
    made = shaped_like(dice.part(), net, source, shape)
    return neurons(dice.part(), net, made) if dice.chance(0.6) else made


def fired(dice, net, sums, channel_axis):
    """Neurons after a product, often with a batch norm in between."""
    if dice.chance(0.3):
        sums = batch_norm(dice.part(), net, sums, None if dice.chance(0.2) else channel_axis)
    return neurons(dice.part(), net, sums)


def dense(dice, net, source):
    return fired(dice.part(), net, ops.linear(dice.part(), net, source), 0)


def convolutional(dice, net, source):
    return fired(dice.part(), net, ops.conv(dice.part(), net, source), 0)


def per_token(dice, net, source, width=None):
    sums = ops.linear_by_rows(dice.part(), net, views.with_axes(dice.part(), net, source), width)
    return fired(dice.part(), net, sums, len(sums.shape) - 1)


def resting(dice, net, source):
    """What the CPU makes a sparse layer of."""
    if source.kind == "f32":
        source = neurons(dice.part(), net, source, "spikes")
    sums = ops.conv(dice.part(), net, source, dice.pick(8, 8, 16, 24), biased=0)
    return neurons(dice.part(), net, sums, dice.pick("spikes", "counts"), leaks=False)


def moves(dice, net, source):
    """A chain of ops through most of which the CPU routes events."""
    return chain(dice, net, source, MOVES)


def rearranged(dice, net, source):
    return chain(dice, net, source, VIEWS, most=4)


def rearranged_image(dice, net, source):
    """Views of a convolution or of its neurons, whose layout the compiler chooses."""
    image = ops.conv(dice.part(), net, source)
    if dice.chance(0.6):
        image = neurons(dice.part(), net, image)
    return chain(dice.part(), net, image, VIEWS | STATELESS)


def reduced(dice, net, source):
    result = along_axes(dice.part(), net, views.with_axes(dice.part(), net, source))
    return neurons(dice.part(), net, result) if dice.chance(0.3) else result


def multiplied(dice, net, source):
    """A matmul of `source`, on either side, with its own transpose or with another frame."""
    source = views.with_axes(dice.part(), net, source)
    *leading, rows, columns = source.shape
    is_first = not dice.chance(0.4)
    free, depth = (rows, columns) if is_first else (columns, rows)
    if prod(leading) * free**2 <= MOST_VALUES and dice.chance(0.25):
        other = views.transpose(dice.part(), net, source)
    else:
        leading = values.broadcast_partner(dice.part(), leading, most_axes=2)
        room = MOST_VALUES // max(source.size // depth, prod(leading) * depth)
        length = min(values.length(dice), max(room, 1))
        matrix = (depth, length) if is_first else (length, depth)
        other = partner(dice.part(), net, (*leading, *matrix))
    return ops.matmul(dice.part(), net, *[source, other][:: 1 if is_first else -1])


def gated(dice, net, source):
    """A cell with an input that broadcasts: a reduction of the source, or any other frame."""
    if dice.chance(0.4):
        other = along_axes(dice.part(), net, source, keeps_axes=True)
    else:
        shape = values.broadcast_partner(dice.part(), source.shape, most_axes=4)
        other = partner(dice.part(), net, shape or (1,))
    first, second = [source, other][:: dice.pick(1, -1)]
    return cell(dice.part(), net, first, random_kind(dice), leaks=True, others=[second])


def attention(dice, net, source):
    """Heads over tokens, with a softmax or, as in spiking transformers, without one."""
    tokens = values.divisor(dice, source.size, 20)
    features = min(source.size // tokens, 100)
    source = views.fill(dice.part(), net, source, (tokens, features))
    heads, width = dice.pick(1, 2, 2, 3, 4), dice.pick(1, 3, 4, 8, 8, 9, 16)
    q, k, v = projections(dice.part(), net, source, heads, width)
    k = views.transpose(dice.part(), net, k)
    if dice.chance(0.3):  # Without a softmax, the product of keys and values may come first.
        mixed = ops.matmul(dice.part(), net, q, ops.matmul(dice.part(), net, k, v))
    else:
        scores = ops.matmul(dice.part(), net, q, k)
        scores = softmax(dice.part(), net, scores) if dice.chance(0.5) else scores
        mixed = ops.matmul(dice.part(), net, scores, v)
    mixed = views.permute(dice.part(), net, mixed, [1, 0, 2])
    mixed = views.reshape(net, mixed, (tokens, heads * width))
    net.traits.add("attention")
    return ops.add(net, [source, ops.linear_by_rows(dice.part(), net, mixed, features)])


def projections(dice, net, source, heads, width):
    """Queries, keys and values of [heads, tokens, width], from one layer or from three."""
    tokens = source.shape[0]

    def project(part, *shape):
        layer = ops.linear_by_rows if part.chance(0.25) else per_token
        return views.reshape(net, layer(part.part(), net, source, prod(shape)), (tokens, *shape))

    if dice.chance(0.3):
        separate = [project(dice.part(), heads, width) for _ in "qkv"]
        return [views.permute(dice.part(), net, each, [1, 0, 2]) for each in separate]
    stack = views.permute(dice.part(), net, project(dice.part(), 3, heads, width), [1, 2, 0, 3])
    shape = stack.shape[1:]
    return [views.part_of(dice, net, stack, shape, index * prod(shape)) for index in range(3)]


def summed(dice, net, source):
    terms = [source]
    for term in [dice.part() for _ in range(dice.pick(1, 1, 1, 2, 2, 5))]:
        other = term.pick(*net.frames)
        fits = other.shape == source.shape and not term.chance(0.3)
        terms.append(other if fits else shaped_like(term, net, other, source.shape))
    return ops.add(net, terms)


def recurrent(dice, net, source):
    """A loop through one layer of neurons."""
    is_image = not net.fusable and len(source.shape) > 1
    forward = (ops.conv if is_image else ops.linear)(dice.part(), net, source)
    back = carried = net.carry(forward.shape, dice.weighted({"spikes": 6, "counts": 1, "f32": 1}))
    if not net.fusable and dice.chance(0.3):
        back = moves(dice.part(), net, back)
    total = ops.add(net, [forward, shaped_like(dice.part(), net, back, forward.shape)])
    net.close(carried, neurons(dice.part(), net, total, carried.kind))
    return net.frames[-1]


def tensor_loop(dice, net, source):
    """A loop through reductions, matmuls and views. What it carries may be a view itself."""
    axes = dice.shuffled(range(len(source.shape)))
    carried = net.carry([source.shape[axis] for axis in axes], random_kind(dice))
    back = chain(dice.part(), net, carried, STATELESS | {multiplied: 2, gated: 0.5}, most=2)
    total = ops.add(net, [source, shaped_like(dice.part(), net, back, source.shape)])
    output = neurons(dice.part(), net, total, carried.kind)
    if axes == sorted(axes) or dice.chance(0.3):
        net.close(carried, views.reshape(net, output, carried.shape))
    else:
        net.close(carried, views.permute(dice.part(), net, output, axes))
    net.traits.add("a loop through reductions, matmuls or views")
    return net.frames[-1]


def resting_loop(dice, net, source):
    """A sparse layer that feeds itself, since its input and its spikes add up as counts."""
    source = resting(dice.part(), net, source)
    carried = net.carry(source.shape, "spikes")
    both = ops.add(net, [source, carried])
    sums = ops.conv(dice.part(), net, both, source.shape[0], keeps_size=True, biased=0)
    net.close(carried, neurons(dice.part(), net, sums, "spikes", leaks=False))
    return net.frames[-1]


def lagged(_dice, net, source):
    """A carry that closes no cycle."""
    carried = net.carry(source.shape, source.kind, source.bound)
    net.close(carried, source)
    return carried


def lagged_view(dice, net, source):
    net.traits.add("a carried view")
    return lagged(dice, net, chain(dice, net, source, VIEWS, most=2))


def feedback(dice, net, source):
    """Opens a loop that is closed at the end of the scan, around any stages in between."""
    carried = net.carry(source.shape, source.kind if dice.chance(0.7) else "spikes")
    return ops.add(net, [source, carried])
