"""Random sizes, weights and inputs: mostly such that a network is lively, and often extreme."""

from math import prod

import numpy as np

# The root mean square that a frame of each kind is taken to have, to scale the weights after it.
TYPICAL = {"spikes": 0.45, "counts": 1.5, "f32": 1.0}
ODDITIES = np.float32([np.inf, -np.inf, np.nan, -np.nan, 3e38, -3e38, 1e-42, 1e-31, 0.0, -0.0])


def width(dice):
    """Sizes around vectors, words of a mask and tiles, and sometimes past 1,024."""
    low, high = dice.weighted(
        {(1, 9): 6, (10, 40): 6, (31, 33): 2, (63, 65): 2, (41, 200): 3, (127, 129): 1}
        | {(255, 257): 0.4, (1020, 1200): 0.5}
    )
    return dice.between(low, high)


def vector(dice):
    return (width(dice),)


def length(dice):
    """Of one axis among several."""
    return dice.pick(1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 8, 8, 9, 12, 16, 16, 17, 24, 32, 33, 64, 65)


def any_shape(dice):
    """One to four axes, of at most 1,200 values in all."""
    lengths = []
    for _ in range(dice.pick(1, 2, 2, 2, 3, 3, 3, 4, 4, 4)):
        lengths.append(min(length(dice), 1200 // prod(lengths)))
    return tuple(dice.shuffled(lengths))


def divisor(dice, size, most):
    """Seldom 1 or `size`, if there are others."""
    divisors = [number for number in range(1, min(size, most) + 1) if size % number == 0]
    proper = [number for number in divisors if number not in (1, size)]
    return dice.pick(*(divisors if not proper or dice.chance(0.2) else proper))


def factors(dice, size, rank):
    """A shape of so many values."""
    lengths = []
    for _ in range(rank - 1):
        lengths.append(divisor(dice, size // prod(lengths), 40))
    return tuple(dice.shuffled([*lengths, size // prod(lengths)]))


def broadcastable(dice, shape):
    """A shape that broadcasts to this one. Leading axes may be missing, and any may be 1."""
    kept = shape[dice.between(0, len(shape)) :] if dice.chance(0.5) else shape
    return tuple(1 if dice.chance(0.4) else each for each in kept)


def broadcast_partner(dice, shape, most_axes):
    """As `broadcastable`, but `shape` may have to grow too: along one axis of 1, or a new one."""
    other = list(broadcastable(dice, shape))
    if len(other) == len(shape) < most_axes and dice.chance(0.2):
        return (dice.pick(1, 2, 3), *other)
    short = [axis for axis in range(-len(other), 0) if shape[axis] == 1]
    if short and dice.chance(0.6):
        other[dice.pick(*short)] = dice.pick(2, 3, 8 if prod(shape) < 400 else 2)
    return tuple(other)


def per_neuron(dice, shape, low, high):
    """A parameter for neurons of this shape, many of which may share a value."""
    shape = broadcastable(dice.part(), shape) if dice.chance(0.5) else shape
    return np.asarray(uniform(dice, shape, low, high))


def written_axes(dice, axes, rank):
    """Some are counted from the end."""
    return [axis - rank * dice.chance(0.2) for axis in axes]


def channels(dice):
    return dice.pick(1, 2, 3, 4, 5, 6, 8, 8, 8, 12, 16, 16, 17, 24, 32, 40)


def image(dice):
    """[channels, rows, columns], or one time in six [channels, length]."""
    if dice.chance(1 / 6):
        return (dice.pick(1, 2, 3, 8), dice.between(1, 80))
    columns = dice.between(60, 70) if dice.chance(0.04) else dice.between(1, 14)
    return (dice.pick(1, 2, 2, 3, 4, 6, 8, 9), dice.between(1, 12), columns)


def weights(dice, shape, fan_in, typical):
    """Weights whose sums are about 1, where `fan_in` inputs of this `typical` size meet."""
    rng = dice.bulk()
    unit = 1 / (typical * fan_in**0.5)
    values = rng.normal(0.3 / fan_in**0.5, 1, shape)
    some = rng.random(shape)
    styles = {"normal": 10, "dyadic": 3, "mostly zero": 2, "outliers": 3, "flat": 2, "spread": 1}
    match dice.weighted(styles | {"huge": 0.3, "tiny": 0.3, "zero": 0.1}):
        case "dyadic":  # Voltages land exactly on thresholds.
            return np.float32(np.round(values * 2) * 2 ** np.floor(np.log2(unit / 2)))
        case "mostly zero":
            values = np.where(some < 0.25, 2 * values, values * 0)
        case "outliers":  # These take a fourth limb. Positive ones make counts overflow.
            outlier = dice.pick(-1e3, -1e5, -1e9, 1e3) * rng.uniform(0.5, 1, 3)
            values.flat[rng.integers(values.size, size=3)] = outlier
        case "flat":  # Each is nearly the largest integer, so that sums pass 32 bits soonest.
            size = 0.99 * 2 ** np.ceil(np.log2(unit / fan_in**0.5))
            return np.float32(np.where(some < dice.pick(0, 0.1, 0.9), -size, size))
        case "spread":
            values *= 10 ** rng.uniform(-12, 1, shape)
        case "huge":
            return np.float32(np.clip(values * dice.pick(1e10, 1e30, 3e38), -3.4e38, 3.4e38))
        case "tiny":
            values *= dice.pick(1e-10, 1e-30, 1e-41)
        case "zero":
            values *= 0
    return np.float32(values * unit)


def uniform(dice, shape, low, high):
    values = dice.bulk().uniform(low, high, shape)
    return np.float32(np.round(values * 8) / 8 if dice.chance(0.2) else values)


def sequences(dice, shape, kind):
    """An input of [samples, steps, ...], in which each sample has a temper of its own."""
    return np.stack([sequence(dice.part(), shape[1:], kind) for _ in range(shape[0])])


def bursts(dice, shape, kind):
    """Loud steps, which make most networks fire, and silent ones in between."""
    rng = dice.bulk()
    if kind == "oddities":
        return rng.integers(2**32, size=shape, dtype=np.uint32).view(np.float32)
    if kind in ("some oddities", "large counts"):
        return sequences(dice, shape, kind)
    active = rng.random(shape) < rng.uniform(-1, 1, (*shape[:2], *[1] * len(shape[2:])))
    if kind == "f32":
        return np.float32(active * rng.normal(1, 8, shape))
    return np.uint8(active * rng.integers(1, 2 if kind == "spikes" else 8, shape))


def sequence(dice, shape, kind):
    rng = dice.bulk()
    if kind == "oddities":
        edges = np.float32([0.5, 1, 2**31, 2**32, 88.8, 2**-100, 2**-126])
        return rng.choice(np.concatenate([ODDITIES, ODDITIES[-2:], edges, -edges]), shape)
    if kind == "large counts":
        return np.uint8(rng.integers(dice.pick(0, 200, 254), 256, shape))
    if kind == "some oddities":
        return with_oddities(rng, shape)
    tempers = {
        (0.3,): 3,
        (0, 0, 0.01, 0.1, 0.5, 0.95, 1): 6,
        (0, 0, 0, 0.003, 0.03): 2,
        (1,): 0.7,
        (0,): 0.3,
    }
    rates = rng.choice(dice.weighted(tempers), shape[:1] + (1,) * (len(shape) - 1))
    active = rng.random(shape) < rates
    if kind == "spikes":
        return np.uint8(active)
    if kind == "counts":
        low, high = dice.weighted({(1, 1): 3, (1, 4): 8, (1, 40): 1, (1, 255): 1, (255, 255): 0.5})
        return np.uint8(active * rng.integers(low, high + 1, shape))
    values = np.float32(active * rng.normal(0.3, 1.5, shape))
    if dice.chance(0.25):
        late = values[len(values) // 2 :]  # A NaN stays, and would hide all that follows.
        late.flat[rng.integers(late.size, size=4)] = rng.choice(ODDITIES, 4)
    return values


def with_oddities(rng, shape):
    """Reals. Each step has two sorts of oddities: hardly any of them, or nothing else."""
    steps = np.float32(rng.normal(0, rng.choice([1, 30]), shape))
    for step in steps:
        is_odd = rng.random(step.shape) < rng.choice([0, 0.003, 0.03, 0.3, 0.9, 1])
        sorts = rng.choice(ODDITIES, 2) if rng.random() < 0.8 else ODDITIES[-2:]
        step[is_odd] = rng.choice(sorts, is_odd.sum())
    return steps
