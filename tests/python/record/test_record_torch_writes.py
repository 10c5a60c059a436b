"""A write in place shows in every tensor that shares the memory, and in no other."""

from typing import Any

import pytest
import torch
from recording import check, count, reals

X = torch.tensor(reals(2, 5, 4))


def through_a_view(x: Any) -> Any:
    y = x * 2
    earlier, copied = y[:, 1], y.clone()
    y.transpose(0, 2)[1:3].add_(1)
    y.view(10, 4)[3] = 7
    y.unsqueeze(0)[0, 1].mul_(x[0])
    return y, earlier, copied


def into_a_constant(x: Any) -> Any:
    y = torch.ones(2, 5, 4)
    row, before = y[0], x * y
    y[:, 1, :2] = x[:, 0, 2:]
    y[:, ::2] += x[:, :3]
    return y, row, before


def constant_after_use(x: Any) -> Any:
    scale = torch.ones(4)
    first = x * scale
    scale[1] = 5
    return first, x * scale


def overwritten_by_a_constant(x: Any) -> Any:
    y = x.clone().zero_()
    y[0] += 2
    y[:, 1] = x[:, 0]
    return y, x.clone().fill_(3) + x


def into_the_input(x: Any) -> Any:
    x[:, 0] = 0
    return x.relu_()


def with_masks(x: Any) -> Any:
    y, fired = x.clone(), x > 0
    y[fired] = 0.5
    y[x[..., 0] > 0] = -1
    fired &= x < 1
    return y.masked_fill_(x < -1, 3), fired


def with_indices(x: Any) -> Any:
    y = x.clone()
    y[:, [3, 0]] = x[:, :2] * 2
    y[[0, 1], :, [2, 1]] += 1
    y.index_add_(2, torch.tensor([1, 3]), x[..., :2])
    y.diagonal(0, 1, 2).zero_()
    return y


def into_chunks(x: Any) -> Any:
    y = x + 1
    first, second = y.chunk(2, 2)
    return first.sigmoid_() * second.tanh_(), y


def with_out(x: Any) -> Any:
    y, resized = torch.zeros(2, 5, 4), torch.empty(0)
    torch.mul(x[0], 2, out=y[1])
    torch.add(x, 1, out=resized)
    return y, resized


def of_the_shape(x: Any) -> Any:
    y = x + 1
    y.transpose_(1, 2).unsqueeze_(0)
    return y


def through_data(x: Any) -> Any:
    y, z = x + 1, torch.zeros(3)
    y.data.clamp_(min=0)
    z.data = y * 2
    return y, z


def decomposed(x: Any) -> Any:
    return torch.nn.functional.silu(x + 1, inplace=True).tril_()


def into_integers(x: Any) -> Any:
    return torch.zeros(2, 5, 4, dtype=torch.int32).copy_(3 * x)


def ring_buffer(x: Any) -> Any:
    ring, delayed = torch.zeros(3, 2, 4), []
    for step in range(5):
        delayed.append(ring[step % 3].clone())
        ring[step % 3] = x[:, step]
    return torch.stack(delayed)


@pytest.mark.parametrize(
    "model",
    [
        *(through_a_view, into_a_constant, constant_after_use, overwritten_by_a_constant),
        *(into_the_input, with_masks, with_indices, into_chunks, with_out, of_the_shape),
        *(through_data, decomposed, into_integers, ring_buffer),
    ],
)
def test_write(model: Any) -> None:
    check(model, X)


def test_filling_a_long_sequence_gives_one_concat() -> None:
    def integrate(x: Any) -> Any:
        v = torch.zeros_like(x)
        for step in range(1, x.shape[1]):
            v[:, step] = 0.9 * v[:, step - 1] + x[:, step]
        return v

    graph = check(integrate, torch.tensor(reals(2, 1000, 4)))
    assert count(graph, "Concat") == 1
    assert count(graph, "Slice") == 0
    assert graph.ByteSize() < 1_000_000
