"""Each PyTorch operation records as what PyTorch computes. The input is [2, 4, 6, 6]."""

from collections.abc import Callable
from typing import Any

import pytest
import torch
import torch.nn.functional as F
from recording import check, reals
from torch import nn

X = torch.tensor(reals(2, 4, 6, 6))
W = torch.tensor(reals(6, 6, seed=1))
ORDER = torch.tensor([3, 0, 2])

UNARY = [
    *(torch.abs, torch.ceil, torch.cos, torch.erf, torch.erfc, torch.exp, torch.exp2, torch.expm1),
    *(torch.floor, torch.frac, torch.isfinite, torch.isinf, torch.isnan, torch.nan_to_num),
    *(torch.neg, torch.reciprocal, torch.round, torch.sigmoid, torch.sign, torch.sin, torch.square),
    *(torch.tanh, torch.tan, torch.tril, torch.triu, torch.trunc, torch.logical_not, torch.std),
    *(F.celu, F.elu, F.gelu, F.glu, F.hardshrink, F.hardsigmoid, F.hardswish, F.hardtanh),
    *(F.leaky_relu, F.logsigmoid, F.mish, F.normalize, F.relu, F.relu6, F.selu, F.silu),
    *(F.softplus, F.softshrink, F.softsign, F.tanhshrink, torch.count_nonzero, torch.argmax),
]
ON_POSITIVES = [torch.log, torch.log10, torch.log1p, torch.log2, torch.rsqrt, torch.sqrt]
BINARY = [
    *(torch.add, torch.sub, torch.rsub, torch.mul, torch.div, torch.floor_divide, torch.fmod),
    *(torch.remainder, torch.maximum, torch.minimum, torch.max, torch.eq, torch.ne, torch.ge),
    *(torch.gt, torch.le, torch.lt, torch.logical_and, torch.logical_or, torch.logical_xor),
    *(torch.heaviside, torch.logaddexp, torch.matmul),
]

EXPRESSIONS: dict[str, Callable[[Any], Any]] = {
    "alpha": lambda x: (torch.add(x, W, alpha=2), torch.sub(x, 1, alpha=3), 1 - x),
    "powers": lambda x: [x.abs() ** p for p in (0, 1, 2, 3, 0.5, -1, -2, -0.5, 1.7, W)] + [2**x],
    "rounding": lambda x: (x.div(0.3, rounding_mode="trunc"), x // 0.3, x.round(decimals=1)),
    "clamp": lambda x: (x.clamp(-1, 1), x.clamp(min=0), x.clamp(max=W), x.clamp_min(0.5)),
    "lerp": lambda x: (x.lerp(W, 0.2), x.lerp(W, 0.8), x.lerp(W, W.sigmoid())),
    "addcmul": lambda x: (x.addcmul(x, W, value=2), x.addcdiv(x, W)),
    "heaviside": lambda x: [x.round().heaviside(torch.tensor(v)) for v in (0.0, 0.5, 1.0)],
    "masks": lambda x: ((x > 0) & ~(x > 1) | (x < -1) ^ (W > 0), (x > 0) + (W > 0)),
    "where": lambda x: (torch.where(x > 0, x, 0.5), x.masked_fill(W > 0, -1)),
    "threshold": lambda x: (
        F.threshold(x, 0.5, -1),
        F.softplus(x, 3, 2),
        F.gelu(x, approximate="tanh"),
    ),
    "types": lambda x: ((3 * x).long(), x.int() * 2, x.round().bool(), x.double().exp()),
    "factories": lambda x: x + torch.ones_like(x) + x.new_zeros(6) + torch.full_like(x, 2),
    "reshapes": lambda x: (x.flatten(1), x.unsqueeze(-1).squeeze(), x.permute(3, 0, 2, 1), x.mT),
    "slices": lambda x: (x[:, 1:, ::2], x[-1, ..., -2], x[:, :100], x.narrow(2, 1, 2)),
    "splits": lambda x: (x.chunk(3, 2), x.split([1, 3], 1), x.unbind(-1)),
    "joins": lambda x: (torch.cat([x, x[:, :0], x > 0], 1), torch.stack([x, -x], -1)),
    "repeats": lambda x: (x.repeat(2, 1, 2, 1, 1), x[:, :1].expand(3, -1, 4, -1, -1)),
    "repeat_interleave": lambda x: x.repeat_interleave(2, 1),
    "flip and roll": lambda x: (x.flip(1, -1), x.roll((1, -2), (1, 3)), x.roll(5), x.roll(0, 1)),
    "index": lambda x: (x[:, ORDER], x[:, ORDER, ORDER], x[:, ORDER, :, ORDER], x[..., W > 0]),
    "index_select": lambda x: x.index_select(-1, ORDER),
    "gather": lambda x: x.gather(3, W.argsort(1).expand(2, 4, 6, 6)),
    "unfold": lambda x: (x.unfold(2, 3, 2), F.unfold(x, 3, padding=1)),
    "diagonal": lambda x: x.diagonal(1, 2, 3),
    "pads": lambda x: [
        F.pad(x, (2, 1, 0, 2), mode) for mode in ("reflect", "replicate", "circular")
    ],
    "pad and cut": lambda x: F.pad(x, (2, -1, 0, 1), value=3),
    "shuffles": lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2), F.channel_shuffle(x, 2)),
    "nearest": lambda x: (F.interpolate(x, scale_factor=2), F.interpolate(x[0], size=9)),
    "bilinear": lambda x: F.interpolate(x, scale_factor=2, mode="bilinear"),
    "sums": lambda x: (x.sum(), x.sum((1, -1)), x.mean(1, keepdim=True), (x > 0).sum(1)),
    "extremes": lambda x: (x.max(1), x.min(-1, keepdim=True), x.amax((1, 2)), x.min(), x.argmin(2)),
    "any and all": lambda x: ((x > 1).any(1), (x > -1).all(-1)),
    "spread": lambda x: (x.var(1), x.std(-1, correction=0), torch.var_mean(x, 2), x.norm(dim=1)),
    "cumsum": lambda x: (x.cumsum(1), x.diff(dim=1), x.logsumexp(1)),
    "softmax": lambda x: (x.softmax(1), x.log_softmax(-1)),
    "one_hot": lambda x: F.one_hot(x.argmax(1), 4),
    "winner": lambda x: torch.zeros_like(x).scatter(1, x.argmax(1, keepdim=True), 1.0),
    "products": lambda x: (x @ W[0], x.mT @ W, x[0, 0, 0] @ W, x[0, 0, 0] @ W[0], x @ x),
    "added products": lambda x: (x[0, 0].addmm(x[0, 1], W, beta=2, alpha=3), W.baddbmm(x[0], x[1])),
    "einsum": lambda x: (torch.einsum("btij,jk->btk", x, W), torch.einsum("btij,btkj->btik", x, x)),
    "attention": lambda x: F.scaled_dot_product_attention(x, x.sin(), x.cos()),
    "masked attention": lambda x: F.scaled_dot_product_attention(x, x, x, is_causal=True),
    "max pools": lambda x: (F.max_pool2d(x, 3, 2, 1), F.max_pool1d(x[0], 2, dilation=2)),
    "partial windows": lambda x: (
        F.max_pool2d(x, 3, 2, ceil_mode=True),
        F.avg_pool2d(x, 3, 2, ceil_mode=True),
    ),
    "average pools": lambda x: (
        F.avg_pool2d(x, 3, 1, 1, count_include_pad=False),
        F.avg_pool2d(x[0], 2),
    ),
    "sum pools": lambda x: (F.avg_pool2d(x, 2, divisor_override=1), F.lp_pool2d(x, 2, 2)),
    "adaptive averages": lambda x: [F.adaptive_avg_pool2d(x, size) for size in (1, 3, (4, 5))],
    "adaptive maxima": lambda x: [F.adaptive_max_pool2d(x, size) for size in (1, 4)],
    "the input itself": lambda x: (x, x, W),
}

LAYERS: dict[str, tuple[Callable[[], Any], tuple[int, ...]]] = {
    "linear": (lambda: nn.Linear(6, 3), (2, 4, 6)),
    "conv1d": (lambda: nn.Conv1d(4, 6, 3, 2, 2, 2, groups=2), (2, 4, 9)),
    "conv2d": (lambda: nn.Conv2d(4, 2, (2, 3), padding="same", bias=False), (2, 4, 6, 6)),
    "transposed": (lambda: nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2), (2, 4, 5, 6)),
    "weight norm": (lambda: nn.utils.parametrizations.weight_norm(nn.Linear(6, 3)), (2, 6)),
    "batch norm": (lambda: nn.BatchNorm1d(4, affine=False), (2, 4, 6)),
    "instance norm": (lambda: nn.InstanceNorm2d(4, affine=True), (2, 4, 6, 6)),
    "group norm": (lambda: nn.GroupNorm(2, 4), (2, 4, 6, 6)),
    "layer norm": (lambda: nn.LayerNorm((6, 6)), (2, 4, 6, 6)),
    "rms norm": (lambda: nn.RMSNorm(6), (2, 4, 6)),
    "prelu": (lambda: nn.PReLU(4), (2, 4, 6)),
    "dropout": (lambda: nn.Sequential(nn.Dropout(), nn.Dropout1d(), nn.RReLU()), (2, 4, 6)),
    "rnn": (lambda: nn.RNN(6, 3, batch_first=True), (2, 4, 6)),
    "gru": (lambda: nn.GRU(6, 3, 2), (4, 2, 6)),
    "lstm": (lambda: nn.LSTM(6, 3, 2), (4, 2, 6)),
    "transformer": (lambda: nn.TransformerEncoderLayer(8, 2, 4, batch_first=True), (2, 5, 8)),
}


def name_of(function: Any) -> str:
    return str(function.__name__)


@pytest.mark.parametrize("function", UNARY, ids=name_of)
def test_unary(function: Any) -> None:
    check(function, 2 * X)


@pytest.mark.parametrize("function", ON_POSITIVES, ids=name_of)
def test_unary_on_positives(function: Any) -> None:
    check(function, X.abs())


@pytest.mark.parametrize("function", BINARY, ids=name_of)
def test_binary(function: Any) -> None:
    check(lambda x: (function(x.round(), W), function(W, x)), X)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expression(name: str) -> None:
    check(EXPRESSIONS[name], X)


@pytest.mark.parametrize("name", LAYERS)
def test_layer(name: str) -> None:
    make, shape = LAYERS[name]
    layer = make()
    for seed, parameter in enumerate(layer.parameters()):
        parameter.data = torch.tensor(reals(*parameter.shape, seed=seed))
    check(layer, torch.tensor(reals(*shape)))


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int64, torch.float64], ids=str)
def test_input_type(dtype: Any) -> None:
    check(lambda x: torch.where(x.bool(), W, x.float()), (X > 0).to(dtype))
