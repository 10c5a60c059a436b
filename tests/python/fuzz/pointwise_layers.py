"""Layers that treat each element alone."""

import torch
import torch.nn.functional as F
from choices import Drawn
from edges import against, rounded


def _above(x, threshold):
    return against(x, threshold) > threshold


# Each takes x and a parameter that broadcasts against it, and that is among x's values.
_FUNCTIONS = {
    "add": lambda x, p: torch.add(x, p, alpha=0.5),
    "rsub": lambda x, p: 1 - x * p,
    "div": lambda x, p: x / (p.abs() + 0.5),
    "softsign": lambda x, p: x / (1 + x.abs()),
    "square": lambda x, p: -((x - p) ** 2),
    "sqrt": lambda x, p: (x * x + 0.5).sqrt() + (x.abs() + 1).rsqrt(),
    "exp": lambda x, p: (-x.abs()).exp(),
    "log": lambda x, p: (x.abs() + 0.5).log(),
    "maximum": lambda x, p: torch.maximum(x, p),
    "minimum": lambda x, p: torch.minimum(p, x),
    "relu": lambda x, p: F.relu(x - p),
    "leaky_relu": lambda x, p: F.leaky_relu(x - p, 0.1),
    "sigmoid": lambda x, p: x.sigmoid(),
    "tanh": lambda x, p: x.tanh(),
    "gelu": lambda x, p: F.gelu(x),
    "silu": lambda x, p: F.silu(x),
    "elu": lambda x, p: F.elu(x - p),
    "softplus": lambda x, p: F.softplus(x),
    "hardtanh": lambda x, p: F.hardtanh(x),
    "clamp": lambda x, p: x.clamp(-0.5, 1.5),
    "clamp_whole": lambda x, p: x.clamp(0, 2),
    "lerp": lambda x, p: torch.lerp(x, p, 0.3),
    "lerp_gate": lambda x, p: torch.lerp(p, x, x.sigmoid()),
    "gt": lambda x, p: _above(x, p).to(x.dtype),
    "le": lambda x, p: (against(x, p) <= p).to(x.dtype),
    "band": lambda x, p: (_above(x, p) & ~_above(x, p + 1)).to(x.dtype),
    "or": lambda x, p: (_above(x, p) | _above(-x, 0.7)).to(x.dtype),
    "xor": lambda x, p: (_above(x, p) ^ _above(x, 0.3)).to(x.dtype),
    "sign": lambda x, p: (against(x, p) - p).sign(),
    "where": lambda x, p: torch.where(_above(x, p), x, -0.5 * x + 1),
    "masked_fill": lambda x, p: x.masked_fill(_above(x, p), 2.0),
    "floor": lambda x, p: rounded(2 * x + p),
    "ceil": lambda x, p: rounded(x - p, torch.ceil),
    "round": lambda x, p: rounded(2 * x + p, torch.round),
    "trunc": lambda x, p: rounded(2 * x + p, torch.trunc),
    "eq": lambda x, p: (rounded(x - p) == 0).to(x.dtype),
    # Spikes and counts leave their ranges here, so a proof that they stay must fail.
    "complement": lambda x, p: 1 - x,
    "double": lambda x, p: x + x,
    "past_a_byte": lambda x, p: (x * 200 + 100).relu() / 256,
    "in_place": lambda x, p: x.clone().mul_(2).sub_(p).clamp_(min=-1),
}


def pointwise(choices, frames):
    label, function = choices.named(_FUNCTIONS)
    shape = choices.choice([(), frames.shape[1:], [choices.choice([1, frames.shape[-1]])]])
    spread = frames.std() * choices.between(-0.6, 0.6, *shape)
    return Drawn(label, function, frames.mean() + spread)
