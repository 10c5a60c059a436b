"""Layers that combine a frame's elements: products, reductions, convolutions, pools and norms."""

import torch
import torch.nn.functional as F
from choices import Drawn


def product(choices, frames):
    width = choices.size()
    label, function = choices.named(
        {
            "linear": F.linear,
            "linear_no_bias": lambda x, w, b: F.linear(x, w),
            "matmul": lambda x, w, b: x @ w.T + b,
            "matmul_left": lambda x, w, b: (w @ x.unsqueeze(-1)).squeeze(-1),
            "einsum": lambda x, w, b: torch.einsum("...i,oi->...o", x, w),
            "broadcast_product": lambda x, w, b: (x.unsqueeze(-2) * w).sum(-1),
        }
    )
    return Drawn(label, function, choices.weights(width, frames.shape[-1]), choices.normal(width))


def reduction(choices, frames):
    axis = -choices.randint(1, frames.ndim - 1)
    keep = frames.ndim == 2 or choices.chance(0.5)
    table = {
        "sum": lambda x: x.sum(axis, keep),
        "mean": lambda x: x.mean(axis, keep),
        "max": lambda x: x.max(axis, keep).values,
        "amin": lambda x: x.amin(axis, keep),
        "centre": lambda x: x - x.mean(axis, True),
        "below_max": lambda x: x - x.amax(axis, True),
        "softmax": lambda x: x.softmax(axis),
        "log_softmax": lambda x: x.log_softmax(axis),
        "cumsum": lambda x: x.cumsum(axis),
        "layer_norm": lambda x: F.layer_norm(x, x.shape[axis:], eps=1e-2),
    }
    if frames.ndim > 2:
        table["gram"] = lambda x: x @ x.transpose(-1, -2)
    label, function = choices.named(table)
    return Drawn(f"{label}({axis})", function)


# The layers below take exactly one axis before the frame.


def convolution(choices, frames):
    axes, channels = max(1, frames.ndim - 2), frames.shape[1]
    groups = choices.choice([1, *(n for n in range(1, channels + 1) if channels % n == 0)])
    outputs = choices.size(most=4) if groups == 1 else groups * choices.randint(1, 2)
    kernel, stride, dilation = ([choices.randint(1, n) for _ in range(axes)] for n in (3, 2, 2))
    padding = [choices.randint(0, 2) for _ in range(axes)]
    convolve = F.conv1d if axes == 1 else F.conv2d
    return Drawn(
        f"conv(k={kernel} s={stride} p={padding} d={dilation} g={groups})",
        lambda x, w, b: convolve(x, w, b, stride, padding, dilation, groups),
        choices.weights(outputs, channels // groups, *kernel),
        choices.normal(outputs),
    )


def pool(choices, frames):
    axes = max(1, frames.ndim - 2)
    kernel, stride = choices.randint(2, 3), choices.randint(1, 3)
    padding, ceil, padded = choices.randint(0, 1), choices.chance(0.3), choices.chance(0.5)
    target = [choices.randint(1, 3) for _ in range(axes)]
    name, arguments = choices.named(
        {
            f"max_pool{axes}d": (kernel, stride, padding, 1, ceil),
            f"avg_pool{axes}d": (kernel, stride, padding, ceil, padded),
            f"adaptive_avg_pool{axes}d": (target,),
            f"adaptive_max_pool{axes}d": (target,),
            "interpolate": (None, 2),
        }
    )
    return Drawn(f"{name}{arguments}", lambda x: getattr(F, name)(x, *arguments))


def norm(choices, frames):
    channels = frames.shape[1]
    scale, shift = choices.normal(channels), choices.normal(channels)
    if choices.chance(0.5):
        groups = choices.choice([n for n in range(1, channels + 1) if channels % n == 0])
        return Drawn(
            f"group_norm({groups})",
            # F.group_norm rejects a batch with a single value in each group.
            lambda x, w, b: torch.group_norm(x, groups, w, b, 1e-2),
            scale,
            shift,
        )
    return Drawn(
        "batch_norm",
        lambda x, mean, variance, w, b: F.batch_norm(x, mean.detach(), variance.detach(), w, b),
        choices.normal(channels),
        choices.between(0.5, 2, channels),
        scale,
        shift,
    )
