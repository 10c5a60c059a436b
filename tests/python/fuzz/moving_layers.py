"""Layers that move, copy or overwrite a frame's elements.

They count axes from the end, so that they work on one step and on a whole sequence.
"""

import torch
import torch.nn.functional as F
from choices import Drawn


def _overwrite(x, axis):
    y = x.clone()
    y.narrow(axis, 0, 1).zero_()
    y[..., -1] += x[..., 0]
    return y


def _fill(x):
    y = torch.ones_like(x)
    y[..., ::2] = x[..., ::2]
    return y


def _write_through_view(x):
    y = x * 2
    alias = y[..., :1]
    y += 1
    alias *= 3
    return y


def _gate(x, axis):
    first, second = x.chunk(2, axis)
    return first * second.sum(axis, keepdim=True)


def moving(choices, frames):
    rank = frames.ndim - 1
    axis, other = -choices.randint(1, rank), -choices.randint(1, rank)
    size, shift = frames.shape[axis], choices.choice([-2, -1, 1, 2])
    indices = [choices.randrange(frames.shape[-1]) for _ in range(choices.size())]
    index, value = choices.randrange(size), choices.choice([0.0, 1.0, -0.5])
    factor = choices.choice([n for n in range(1, size + 1) if size % n == 0])
    label, function = choices.named(
        {
            "flatten": lambda x: x.flatten(-rank),
            "view": lambda x: x.contiguous().view(*x.shape[:-rank], -1),
            "unflatten": lambda x: x.unflatten(axis, (factor, -1)),
            "unsqueeze": lambda x: x.unsqueeze(axis),
            "transpose": lambda x: x.transpose(axis, other),
            "movedim": lambda x: x.movedim(axis, other),
            "select": lambda x: x.select(axis, index),
            "narrow": lambda x: x.narrow(axis, index, size - index),
            "stride": lambda x: x[..., ::2],
            "index": lambda x: x[..., indices],
            "cat": lambda x: torch.cat([x, 1 - x], axis),
            "cat_ones": lambda x: torch.cat([torch.ones_like(x.narrow(axis, 0, 1)), x], axis),
            "stack": lambda x: torch.stack([x, x * x.flip(other)], axis),
            "split": lambda x: torch.cat(x.split(2, axis)[::-1], axis),
            "unbind": lambda x: torch.stack(x.unbind(axis), other),
            "chunk": lambda x: _gate(x, axis),
            "repeat": lambda x: x.repeat(*[1] * (x.ndim - 1), 2),
            "repeat_interleave": lambda x: x.repeat_interleave(2, axis),
            "expand": lambda x: x.unsqueeze(-1).expand(*x.shape, 2),
            "flip": lambda x: x.flip(axis),
            "roll": lambda x: x.roll(shift, axis),
            "pad": lambda x: F.pad(x, (1, abs(shift) - 1), value=value),
            "overwrite": lambda x: _overwrite(x, axis),
            "fill": _fill,
            "write_through_view": _write_through_view,
        }
    )
    return Drawn(f"{label}({axis})", function)
