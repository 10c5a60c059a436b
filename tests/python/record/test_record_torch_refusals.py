"""What cannot be recorded from PyTorch is refused, with every place at once."""

from typing import Any

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from recording import check, line_of, reals, refusals
from torch import nn

X = torch.tensor(reals(2, 5, 4))
BRANCH = "it lets a value that depends on the input decide what the code does"


class Troubled(nn.Module):
    def forward(self, x: Any) -> Any:
        for _ in range(3):
            x = x + torch.randn(4)
            if x.sum() > 0:
                x = x - 1
        return x.sort().values


def test_every_place_is_listed_once() -> None:
    assert refusals(nn.Sequential(Troubled()), X) == [
        f"aten.randn in '0', at {line_of(Troubled.forward, 2)}: it draws random numbers",
        f"item in '0', at {line_of(Troubled.forward, 3)}: {BRANCH}",
        f"aten.sort in '0', at {line_of(Troubled.forward, 5)}: "
        "snncc does not support this operation",
    ]


REFUSED: dict[str, tuple[Any, str]] = {
    "item": (lambda x: x * x.max().item(), BRANCH),
    "tolist": (lambda x: x * x.tolist()[0][0][0], BRANCH),
    "numpy": (lambda x: torch.from_numpy(x.numpy()), BRANCH),
    "asarray": (lambda x: torch.tensor(np.asarray(x)), BRANCH),
    "list of tensors": (lambda x: torch.tensor([x.sum(), x.mean()]), BRANCH),
    "equal": (lambda x: x if torch.equal(x, -x) else -x, BRANCH),
    "nonzero": (lambda x: x * len(x.nonzero()), "shape of its result"),
    "mask": (lambda x: x[x > 0], "shape of its result"),
    "empty mask": (lambda x: torch.cat([x[x > 9], x.flatten()]), "shape of its result"),
    "size of a mask": (lambda x: x * (x[x > 0] + 1).shape[0], "shape of its result"),
    "like a mask": (lambda x: torch.ones_like(x[x > 0]).sum(), "shape of its result"),
    "indices": (lambda x: torch.arange(4)[x.argmax(2)], "indices depend on the input"),
    "dropout": (lambda x: F.dropout(x, training=True), "random numbers"),
    "bernoulli": (lambda x: x.sigmoid().bernoulli(), "random numbers"),
    "in place draw": (lambda x: x + torch.empty(4).normal_(), "random numbers"),
    "random branch": (lambda x: x if torch.rand(1) > 0.5 else -x, "random numbers"),
    "numpy draw": (lambda x: x + np.random.rand(), "random numbers from Python or NumPy"),
    "half": (lambda x: x.half().float(), "cannot follow torch.float16"),
    "bits": (lambda x: x.view(torch.int32), "reinterprets the bits"),
    "bitwise": (lambda x: x.int() & 1, "only on booleans"),
    "conv3d": (lambda x: F.conv3d(x[None], torch.ones(1, 1, 1, 1, 1)), "one and two dimensions"),
    "pool indices": (lambda x: F.max_pool2d(x, 2, return_indices=True), "does not support"),
    "no primitive": (lambda x: x.lgamma(), "aten.lgamma"),
    "topk": (lambda x: x.topk(2), "aten.topk"),
    "cummax": (lambda x: x.cummax(1), "aten.cummax"),
    "fft": (lambda x: torch.fft.rfft(x).abs(), "aten._fft_r2c"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name: str) -> None:
    model, cause = REFUSED[name]
    first = refusals(model, X)[0]
    assert cause in first
    assert line_of(model, 0) in first


def test_what_reaches_no_kept_output_is_not_refused() -> None:
    check(lambda x: (x + 1, x.sort(), torch.rand_like(x), x.half(), x[x > 0].sum()), X, outputs=[0])


def test_branching_on_a_constant_and_printing_are_not_refused() -> None:
    def model(x: Any) -> Any:
        print(x, f"{x.sum():.2f}")
        return x + 1 if torch.ones(2).sum() > 1 else x

    check(model, X)


def test_noise_that_is_turned_off_is_not_refused() -> None:
    check(lambda x: x + torch.zeros(4) * torch.randn(4) + 0.0 * torch.randn_like(x), X)


def test_what_is_not_a_model() -> None:
    assert "expected a PyTorch model" in refusals("model.pt", X)[0]
    assert "lazy parameters" in refusals(nn.LazyLinear(3), X)[0]
