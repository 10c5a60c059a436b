"""Layers that work along time. They take a whole sequence and the position of its time axis."""

import math

import torch
import torch.nn.functional as F
from choices import Drawn


def _over_channels(function):
    """Gives `function` the sequence as [batch, channels, time]."""

    def apply(x, time, *weights):
        x = x.movedim(time, -1)
        y = function(x.reshape(len(x), -1, x.shape[-1]), *weights)
        return y.reshape(x.shape).movedim(-1, time)

    return apply


def _delayed(x, time, steps):
    zeros = torch.zeros_like(x.narrow(time, 0, 1))
    return torch.cat([zeros] * steps + [x], time).narrow(time, 0, x.shape[time])


def causal(choices, frames):
    channels, kernel = math.prod(frames.shape[1:]), choices.randint(2, 3)
    dilation = choices.randint(1, 2) if kernel == 2 else 1
    reach, groups = (kernel - 1) * dilation, choices.choice([1, channels])
    weights = choices.weights(channels, channels // groups, kernel)

    def padded(x, w):
        return F.conv1d(F.pad(x, (reach, 0)), w, None, 1, 0, dilation, groups)

    def chomped(x, w):
        return F.conv1d(x, w, None, 1, reach, dilation, groups)[..., :-reach]

    def pooled(pool):
        return _over_channels(lambda x, w: pool(F.pad(x, (reach, 0)), reach + 1, 1))

    label, function = choices.named(
        {
            "conv": _over_channels(padded),
            "chomped_conv": _over_channels(chomped),
            "max_pool": pooled(F.max_pool1d),
            "avg_pool": pooled(F.avg_pool1d),
            "shift": _over_channels(lambda x, w: F.pad(x, (reach, 0))[..., :-reach]),
            "difference": lambda x, time, w: x - _delayed(x, time, reach),
            "cumsum": lambda x, time, w: x.cumsum(time),
        }
    )
    return Drawn(f"time_{label}(reach={reach} d={dilation} g={groups})", function, weights)


def _added_up(x, time):
    total = 0
    for frame in x.unbind(time):
        total = total + frame
    return total


def _running_peak(x, time):
    peak, *rest = x.unbind(time)
    for frame in rest:
        peak = torch.maximum(peak, frame)
    return peak


def over_time(choices):
    """A layer that leaves no time axis."""
    label, function = choices.named(
        {
            "sum": lambda x, time: x.sum(time),
            "mean": lambda x, time: x.mean(time),
            "max": lambda x, time: x.max(time).values,
            "amin": lambda x, time: x.amin(time),
            "last": lambda x, time: x.select(time, -1),
            "mean_and_max": lambda x, time: x.mean(time) + x.amax(time),
            "added_up": _added_up,
            "running_peak": _running_peak,
        }
    )
    return Drawn(f"over_time_{label}", function)


def trap(choices, steps):
    """A layer that snncc must refuse, unless it gets it right at every batch and length."""

    def each_step(function):
        def apply(x, time):
            frames = x.unbind(time)
            return torch.stack([function(frames, t) for t in range(len(frames))], time)

        return apply

    odd_one = choices.randrange(steps + 3)
    label, function = choices.named(
        {
            "reversed": lambda x, time: x.flip(time),
            "rolled": lambda x, time: x.roll(1, time),
            "next_step": each_step(lambda xs, t: xs[min(t + 1, len(xs) - 1)]),
            "centred_window": _over_channels(lambda x: F.avg_pool1d(x, 3, 1, 1)),
            "centred_in_time": lambda x, time: x - x.mean(time, True),
            "softmax_in_time": lambda x, time: x.softmax(time),
            "batch_mean": lambda x, time: x + x.mean(1 - time, True),
            "batch_rolled": lambda x, time: x.roll(1, 1 - time),
            "first_sample": lambda x, time: x + x.narrow(1 - time, 0, 1),
            "views_swapped": lambda x, time: x.transpose(0, 1).reshape(x.shape),
            f"step_{odd_one}_differs": each_step(lambda xs, t: xs[t] + (t == odd_one)),
            "alternating": each_step(lambda xs, t: xs[t] * (1 + t % 2)),
            "ramp": each_step(lambda xs, t: xs[t] + 0.1 * t),
            "first_step": lambda x, time: x + x.narrow(time, 0, 1),
            "third_step": each_step(lambda xs, t: xs[t] + xs[min(t, 2)]),
            "long_window": each_step(lambda xs, t: sum(xs[max(0, t - steps - 1) : t + 1])),
            "long_delay": lambda x, time: x + _delayed(x, time, steps + 1),
            "long_pool": _over_channels(
                lambda x: F.avg_pool1d(F.pad(x, (steps + 1, 0)), steps + 2, 1)
            ),
            "by_length": lambda x, time: x / x.shape[time],
        }
    )
    return Drawn(f"TRAP_{label}", function)
