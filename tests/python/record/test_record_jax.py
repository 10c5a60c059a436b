"""JAX functions record as what JAX computes, or are refused."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from recording import check, count, line_of, metadata, named_initializers, nodes, reals, refusals

X = jnp.asarray(reals(2, 4, 6, 6))
W = jnp.asarray(reals(6, 6, seed=1))
KERNEL = jnp.asarray(reals(3, 3, 6, 2, seed=2))
ORDER = np.array([3, 0, 2])
SEQUENCE = jnp.asarray(reals(5, 2, 6))
NHWC = ("NHWC", "HWIO", "NHWC")

EXPRESSIONS: dict[str, Callable[[Any], Any]] = {
    "functions": lambda x: [
        f(x) for f in (jnp.exp, jnp.expm1, jnp.exp2, jnp.tanh, jnp.sin, jnp.square)
    ],
    "on positives": lambda x: [f(abs(x)) for f in (jnp.log, jnp.log1p, jnp.sqrt, lax.rsqrt)],
    "activations": lambda x: [
        f(x) for f in (jax.nn.relu, jax.nn.gelu, jax.nn.elu, jax.nn.softplus)
    ],
    "normalising": lambda x: (jax.nn.softmax(x), jax.nn.log_softmax(x, 1), jax.nn.standardize(x)),
    "rounding": lambda x: (x.round(), lax.round(x), x // 0.3, x % 0.3, (3 * x).astype(int) // 2),
    "powers": lambda x: (x**2, x**-1, x**5, abs(x) ** 1.5),
    "masks": lambda x: ((x > 0) & ~(x >= 1) | (x != W), jnp.heaviside(x, 0), jnp.isfinite(x)),
    "choices": lambda x: (
        jnp.clip(x, -1, W),
        lax.clamp(0.0, x, 1.0),
        lax.select_n((x > 0) + 1, x, -x, x * x),
    ),
    "reshapes": lambda x: (x.reshape(8, -1).T, x[:, None].squeeze(1), jnp.tile(x, (2, 1))),
    "slices": lambda x: (x[:, 1:, ::2], x[-1, ..., ::-1], jnp.split(x, [1], 1), jnp.roll(x, 2, 1)),
    "joins": lambda x: (jnp.concatenate([x, -x], 1), jnp.stack([x, -x], -1), jnp.unstack(x)),
    "pads": lambda x: (jnp.pad(x, 1, "edge"), lax.pad(x[0, 0], 2.0, [(1, -1, 0), (0, 2, 1)])),
    "gathers": lambda x: (x[:, ORDER], x[:, ORDER, :, ORDER], jnp.repeat(x, 2, 1)),
    "updates": lambda x: (x.at[:, 1].set(W), x.at[..., ORDER].add(1), x.at[0, 1:].mul(W)),
    "windows": lambda x: lax.dynamic_update_slice(
        x, lax.dynamic_slice(x, (0, 9, 1, 0), (2, 2, 2, 6)), (0, 1, 3, 0)
    ),
    "reductions": lambda x: (x.sum((1, 2)), x.mean(), x.max(1), x.var(-1), (x > 1).any(1)),
    "running sums": lambda x: (x.cumsum(1), lax.cumsum(x, 2, reverse=True)),
    "associative": lambda x: lax.associative_scan(jnp.add, x, axis=2),
    "winners": lambda x: (jax.nn.one_hot(x.argmax(1), 4), x.argmin(-1)),
    "products": lambda x: (x @ W, W @ x, x @ W[0], x @ x, x[0, 0, 0] @ W, x[0, 0, 0] @ W[0]),
    "einsum": lambda x: (
        jnp.einsum("btij,ji->bt", x, W),
        jnp.einsum("bti,bk->btik", x[..., 0], x[:, 0, 0]),
    ),
    "vmap": lambda x: jax.vmap(lambda sample: W @ sample[0, 0])(x),
    "convolution": lambda x: lax.conv_general_dilated(
        x, KERNEL, (2, 1), "SAME", None, (1, 2), NHWC
    ),
    "transposed": lambda x: lax.conv_transpose(x, KERNEL, (2, 2), "SAME"),
    "max pool": lambda x: lax.reduce_window(
        x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME"
    ),
    "sum pool": lambda x: lax.reduce_window(x[0, 0], 0.0, lax.add, (1, 2), (1, 2), "VALID"),
    "known part": lambda x: jnp.zeros_like(x).at[:, 1].set(x[:, 0])[:, 2].cumprod(1) + x[:, 0],
    "checkpoint": lambda x: jax.checkpoint(jnp.sin)(x),
    "known branch": lambda x: lax.cond(W.sum() > 0, jnp.sin, jnp.cos, x),
    "known loop": lambda x: lax.while_loop(
        lambda s: s[0] < 3, lambda s: (s[0] + 1, s[1] * 2), (0, x)
    ),
    "no noise": lambda x: x + 0.0 * jax.random.normal(jax.random.key(0), x.shape),
}


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expression(name: str) -> None:
    check(jax.jit(EXPRESSIONS[name]), X)


@jax.custom_vjp
def fire(excess: Any) -> Any:
    return (excess > 0).astype(jnp.float32)


fire.defvjp(lambda excess: (fire(excess), None), lambda _, gradient: (gradient,))


def network(params: Any, x: Any) -> Any:
    def step(v: Any, frame: Any) -> Any:
        spike = fire(v - 1)
        v = jax.nn.sigmoid(params["beta"]) * v + frame @ params["layers"][0]
        return v - lax.stop_gradient(spike), spike

    return lax.scan(step, jnp.zeros_like(x[0]), x)[1]


def test_a_scan_keeps_its_names_and_places() -> None:
    params = {"layers": [W], "beta": reals(6)}
    graph = check(jax.jit(functools.partial(network, params)), SEQUENCE)
    assert graph.name == "network"
    assert named_initializers(graph) == {"params.layers.0", "params.beta"}
    assert count(graph, "Scan") == count(graph, "MatMul") == 1
    assert sum("detach" in metadata(node) for node in nodes(graph)) == 1
    product = next(node for node in nodes(graph) if node.op_type == "MatMul")
    assert metadata(product) == {
        "op": "dot_general",
        "module": "step",
        "source": line_of(network, 3),
    }


def test_an_object_names_its_arrays() -> None:
    class Dense:
        def __init__(self) -> None:
            self.kernel = W

        def __call__(self, x: Any) -> Any:
            return x @ self.kernel.T

    assert named_initializers(check(Dense(), SEQUENCE)) == {"kernel"}


def leak(v: Any, frame: Any) -> Any:
    v = 0.5 * v + frame
    return v, v


def nested(x: Any) -> Any:
    def step(v: Any, frame: Any) -> Any:
        return lax.fori_loop(0, 3, lambda _, u: 0.5 * u + frame.sum() * x[0], v), v

    return lax.scan(step, x[0], x)


def indexed(x: Any) -> Any:
    return lax.fori_loop(1, 5, lambda t, v: v.at[t].set(0.5 * v[t - 1] + x[t]), jnp.zeros_like(x))


SCANS: dict[str, tuple[Callable[[Any], Any], int]] = {
    "reverse": (lambda x: lax.scan(leak, x[0], x, reverse=True), 1),
    "still": (lambda x: lax.scan(lambda v, _: leak(v, x), 0 * x, length=3), 1),
    "boolean state": (lambda x: lax.scan(lambda s, y: (s ^ (y > 0), s), x[0] > 0, x), 1),
    "outputs from outside": (lambda x: lax.scan(lambda v, y: (v + y, (x, W)), x[0], x), 1),
    "in a row": (lambda x: lax.scan(leak, x[0], lax.scan(leak, x[1], x)[1]), 2),
    "nested": (nested, 2),
    "indexed by the counter": (indexed, 0),
}


@pytest.mark.parametrize("name", SCANS)
def test_scan(name: str) -> None:
    model, scans = SCANS[name]
    assert count(check(model, SEQUENCE), "Scan") == scans


def test_a_cell() -> None:
    check(lambda frame, v: leak(0.0 if v is None else v, frame), SEQUENCE, call="cell")


@pytest.mark.parametrize("dtype", [bool, np.uint8])
def test_input_type(dtype: Any) -> None:
    check(lambda x: x @ W, (SEQUENCE > 0).astype(dtype))


def test_every_place_is_listed_once() -> None:
    def noisy(x: Any) -> Any:
        def step(key: Any, frame: Any) -> Any:
            key, drawn = jax.random.split(key)
            frame = frame + jax.random.normal(drawn, frame.shape)
            return key, jnp.sort(frame)

        return lax.scan(step, jax.random.key(0), x)[1]

    assert refusals(noisy, SEQUENCE) == [
        f"random_bits in 'step', at {line_of(noisy, 3)}: it draws random numbers",
        f"sort in 'step', at {line_of(noisy, 4)}: snncc does not support this operation",
    ]


REFUSED: dict[str, tuple[Any, str]] = {
    "if": (lambda x: x if x.sum() > 0 else -x, "to branch on"),
    "mask": (lambda x: x[x > 0], "as a shape"),
    "cond": (lambda x: lax.cond(x.sum() > 0, jnp.sin, jnp.cos, x), "decide what the code does"),
    "indices": (lambda x: W[x.argmax(-1)], "indices depend on the input"),
    "sort": (lambda x: jnp.sort(x[0]), "does not support"),
    "sort again": (lambda x: jnp.sort(x[1]), "does not support"),
    "half": (lambda x: x.astype(jnp.bfloat16).astype(jnp.float32), "cannot follow bfloat16"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name: str) -> None:
    model, cause = REFUSED[name]
    (refusal,) = refusals(model, SEQUENCE)
    assert cause in refusal
    assert line_of(model, 0) in refusal


def test_what_reaches_no_kept_output_is_not_refused() -> None:
    def model(x: Any) -> Any:
        return lax.scan(lambda v, frame: (v + frame, jnp.sort(v)), x[0], x)

    assert count(check(model, SEQUENCE, outputs=[0]), "Scan") == 1
