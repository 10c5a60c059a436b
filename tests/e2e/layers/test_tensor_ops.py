"""Reductions, normalisations, matmuls and broadcasting compute what PyTorch defines."""

import re

import numpy as np
import pytest
from equations import simulate
from everywhere import exact_everywhere
from handwritten import normal, random_spikes, tensor_type, write_model
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from programs import SNNCC, assert_same_bytes, reference, refusal, snncc

LEADING = (2, 7)  # The batch and the time, which come before a frame's axes in every array here.


def side_by_side(folder, takes, ops, **params):
    """A model that puts out the result of each op. `ops` maps names to the ops' text."""
    types = {name: re.findall(r"<[\dx]+ x \w+>", text)[-1] for name, text in ops.items()}
    sizes = [np.prod([int(n) for n in re.findall(r"\d+(?=x| x)", each)]) for each in types.values()]
    body = "".join(f"%{name} = {text}\n" for name, text in ops.items())
    parts = ", ".join(f"%{name} : {each}" for name, each in types.items())
    body += f"%y = snn.concat {parts} -> <{sum(sizes)} x f32>"
    return write_model(folder, takes, f"{sum(sizes)} x f32", body, **params)


def check_each(output, cases, check, **tolerances):
    """`cases` maps the names of `side_by_side` to an op's text and what it must give."""
    for name, (_, values) in cases.items():
        print(name)  # pytest shows it if the test fails.
        expected = np.float32(values).reshape(*LEADING, -1)
        actual, output = np.split(output, [expected.shape[-1]], axis=-1)
        check(actual, np.where(np.isnan(expected), np.float32("nan"), expected), **tolerances)
    assert output.size == 0


def write_cases(folder, takes, cases, **params):
    return side_by_side(folder, takes, {name: text for name, (text, _) in cases.items()}, **params)


def max_pool(x, kernel, stride, pads):
    padded = np.pad(x, [(0, 0)] * 3 + pads, constant_values=-np.inf)
    windows = sliding_window_view(padded, kernel, axis=(3, 4))
    return windows[:, :, :, :: stride[0], :: stride[1]].max(axis=(-2, -1))


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def batch_norm(x, mean, variance, epsilon, scale=1, shift=0):
    return (x - mean) / np.sqrt(np.float64(variance) + np.float32(epsilon)) * scale + shift


def layer_norm(x, epsilon, scale=1, shift=0):
    mean, variance = x.mean(axis=-1, keepdims=True), x.var(axis=-1, keepdims=True)
    return batch_norm(x, mean, variance, epsilon, scale, shift)


def frames_of(kind, shape):
    if kind == "spikes":
        return random_spikes((*LEADING, *shape), rate=0.3)
    if kind == "counts":
        return np.random.default_rng(0).integers(0, 6, (*LEADING, *shape), np.uint8)
    x = normal(*LEADING, *shape)
    x[0, 1] = -1 - np.abs(x[0, 1])  # Padding of zeros would win here.
    x[1, 2].flat[0], x[1, 3].flat[17], x[1, 4].flat[-1] = np.nan, np.inf, -np.inf
    return x


PARAMS = {
    "w": normal(9, 4),
    "b": normal(4),
    **dict(zip(["m", "v", "g", "h"], np.abs(normal(4, 3)), strict=True)),
    **dict(zip(["m9", "v9", "h9"], np.abs(normal(3, 9)), strict=True)),
}


def cases_on(frames, kind):
    """Each op on a frame of 3 x 5 x 9, with what it must give."""
    x, t, reals = np.float64(frames), f"<3x5x9 x {kind}>", "<3x5x9 x f32>"
    sums = "f32" if kind == "f32" else "counts"
    products = "counts" if kind == "spikes" else "f32"
    m, v, g, h = (PARAMS[name][:, None, None] for name in "mvgh")
    rows, first = x.reshape(*LEADING, 3, 1, 5, 9), x[:, :, 0]
    return {
        "pool": (
            f"snn.max_pool %x kernel [2, 2] : {t} -> <3x2x4 x {kind}>",
            max_pool(x, (2, 2), (2, 2), [(0, 0), (0, 0)]),
        ),
        "padded": (
            f"snn.max_pool %x kernel [3, 2] stride [2, 3] padding [1, 1, 2, 1] : {t} "
            f"-> <3x3x4 x {kind}>",
            max_pool(x, (3, 2), (2, 3), [(1, 2), (1, 1)]),
        ),
        "rolled": (
            f"snn.permute %x axes [-1, 0, 1] : {t} -> <9x3x5 x {kind}>",
            np.moveaxis(x, -1, 2),
        ),
        "t": (f"snn.permute %x axes [0, 2, 1] : {t} -> <3x9x5 x {kind}>", x.swapaxes(-1, -2)),
        "sum": (f"snn.sum %x axes [2, 0] : {t} -> <5 x {sums}>", x.sum(axis=(2, 4))),
        "kept": (f"snn.sum %x axes [1] : {t} -> <3x1x9 x f32>", x.sum(axis=3)),
        "mean": (f"snn.mean %x axes [1, 2] : {t} -> <3 x f32>", x.mean(axis=(3, 4))),
        "all": (f"snn.mean %x axes [0, 1, 2] : {t} -> <1 x f32>", x.mean(axis=(2, 3, 4))),
        "max": (f"snn.max %x axes [-3] : {t} -> <5x9 x {kind}>", x.max(axis=2)),
        "softmax": (f"snn.softmax %x : {t} -> {reals}", softmax(x)),
        "norm": (
            "snn.batch_norm %x mean(%m) variance(%v) scale(%g) shift(%h) epsilon(1e-5) "
            f": {t} -> {reals}",
            batch_norm(x, m, v, 1e-5, g, h),
        ),
        "last": (
            "snn.batch_norm %x mean(%m9) variance(%v9) shift(%h9) epsilon(0.5) axis(-1) "
            f": {t} -> {reals}",
            batch_norm(x, PARAMS["m9"], PARAMS["v9"], 0.5, shift=PARAMS["h9"]),
        ),
        "layer": (
            f"snn.layer_norm %x scale(%v9) shift(%h9) epsilon(1e-5) : {t} -> {reals}",
            layer_norm(x, 1e-5, PARAMS["v9"], PARAMS["h9"]),
        ),
        "shifted": (
            f"snn.layer_norm %x shift(%h9) epsilon(0.5) : {t} -> {reals}",
            layer_norm(x, 0.5, shift=PARAMS["h9"]),
        ),
        "tokens": (
            f"snn.linear %x, %w bias(%b) : {t}, tensor<9x4xf32> -> <3x5x4 x f32>",
            x @ PARAMS["w"] + PARAMS["b"],
        ),
        "scores": (
            f"snn.matmul %x, %t : {t}, <3x9x5 x {kind}> -> <3x5x5 x {products}>",
            x @ x.swapaxes(-1, -2),
        ),
        "rows": (f"snn.reshape %x : {t} -> <3x1x5x9 x {kind}>", rows),
        "pairs": (
            f"snn.matmul %rows, %t : <3x1x5x9 x {kind}>, <3x9x5 x {kind}> -> <3x3x5x5 x f32>",
            rows @ x.swapaxes(-1, -2)[:, :, None],
        ),
        "first": (f"snn.slice %x from 0 : {t} -> <5x9 x {kind}>", first),
        "mixed": (
            f"snn.matmul %t, %softmax : <3x9x5 x {kind}>, {reals} -> <3x9x9 x f32>",
            x.swapaxes(-1, -2) @ softmax(x),
        ),
        "shared": (
            f"snn.matmul %first, %t : <5x9 x {kind}>, <3x9x5 x {kind}> -> <3x5x5 x f32>",
            first[:, :, None] @ x.swapaxes(-1, -2),
        ),
    }


def write_each_op(folder, kind):
    x = frames_of(kind, (3, 5, 9))
    with np.errstate(invalid="ignore"):
        cases = cases_on(x, kind)
    return write_cases(folder, f"3x5x9 x {kind}", cases, **PARAMS), x, cases


@pytest.mark.parametrize("kind", ["spikes", "counts", "f32"])
def test_each_op_on_each_kind(tmp_path, kind):
    model, x, cases = write_each_op(tmp_path, kind)
    check_each(reference(model, x), cases, assert_allclose, rtol=2e-7, atol=1e-12)
    check_each(exact_everywhere(model, x, sms=(86,)), cases, assert_allclose, rtol=2e-6, atol=1e-5)


def in_order(terms, combine, start):
    """Combines the terms along the last axis in f32, one after another."""
    total = np.full(terms.shape[:-1], start, np.float32)
    for term in np.moveaxis(terms, -1, 0):
        total = combine(total, term)
    return total


def test_reals_are_combined_in_the_written_order(tmp_path):
    rng, t = np.random.default_rng(0), "<3x4x5 x f32>"
    x = np.float32(normal(*LEADING, 3, 4, 5) * 10 ** rng.uniform(-3, 3, (*LEADING, 3, 4, 5)))
    x[0, 0], x[0, 1], x[0, 2] = rng.choice([0.0, -0.0], (3, 4, 5)), -0.0, -np.inf
    x[0, 3, :, 0], x[0, 3, :, 1] = 0, np.inf  # Zero times infinity is a NaN.
    m, v, g = np.abs(normal(3, 3))
    factor = g / np.sqrt(v + np.float32(1e-3))
    outer = np.moveaxis(x, 3, 2).reshape(*LEADING, 4, 15)  # The terms of axes 0 and 2.

    def later_only_if_larger(largest, term):
        return np.where((term > largest) | np.isnan(term), term, largest)

    with np.errstate(invalid="ignore"):
        cases = {
            "sum": (f"snn.sum %x axes [2, 0] : {t} -> <4 x f32>", in_order(outer, np.add, 0)),
            "mean": (
                f"snn.mean %x axes [0, 2] : {t} -> <4 x f32>",
                in_order(outer, np.add, 0) / 15,
            ),
            "max": (
                f"snn.max %x axes [2, 0] : {t} -> <4 x f32>",
                in_order(outer, later_only_if_larger, -np.inf),
            ),
            "pool": (
                f"snn.max_pool %x kernel [4, 5] : {t} -> <3x1x1 x f32>",
                in_order(x.reshape(*LEADING, 3, 20), later_only_if_larger, -np.inf),
            ),
            "t": (f"snn.permute %x axes [0, 2, 1] : {t} -> <3x5x4 x f32>", x.swapaxes(-1, -2)),
            "product": (
                f"snn.matmul %x, %t : {t}, <3x5x4 x f32> -> <3x4x4 x f32>",
                in_order(x[..., :, None, :] * x[..., None, :, :], np.add, 0),
            ),
            "norm": (
                f"snn.batch_norm %x mean(%m) variance(%v) scale(%g) epsilon(1e-3) : {t}",
                x * factor[:, None, None] + (0 - m * factor)[:, None, None],
            ),
        }
    model = write_cases(tmp_path, "3x4x5 x f32", cases, m=m, v=v, g=g)
    check_each(exact_everywhere(model, x, sms=(61,)), cases, assert_same_bytes)


def test_integer_sums_are_rounded_once(tmp_path):
    x = np.random.default_rng(0).integers(240, 256, (*LEADING, 2, 5, 250), np.uint8)
    t, total = "<2x5x250 x counts>", x.sum(axis=-1, dtype=np.int64)
    wide = np.int64(x) * 30
    squares = total @ total.swapaxes(-1, -2)
    assert squares.min() > 2**32
    cases = {
        "total": (f"snn.sum %x axes [2] : {t} -> <2x5 x counts>", total),
        "t": ("snn.permute %total axes [1, 0] : <2x5 x counts> -> <5x2 x counts>", total.mT),
        "squares": (
            "snn.matmul %total, %t : <2x5 x counts>, <5x2 x counts> -> <2x2 x f32>",
            squares,
        ),
        "wide": (f"snn.add {', '.join([f'%x : {t}'] * 30)}", wide),
        "sum": (f"snn.sum %wide axes [0, 1, 2] : {t} -> <1 x f32>", wide.sum(axis=(2, 3, 4))),
        "mean": (
            f"snn.mean %wide axes [0, 1, 2] : {t} -> <1 x f32>",
            np.float32(wide.sum(axis=(2, 3, 4))) / np.float32(2500),
        ),
    }
    assert cases["sum"][1].min() > 2**24
    model = write_cases(tmp_path, "2x5x250 x counts", cases)
    check_each(exact_everywhere(model, x, sms=(75,)), cases, assert_same_bytes)


SHARED = {
    "decay": np.linspace(0.5, 0.9, 3).reshape(3, 1, 1),
    "v_leak": np.linspace(-0.3, 0.6, 5),
    "gain": np.float32(0.7),
    "threshold": np.linspace(0.4, 1, 4).reshape(4, 1),
    "v_start": normal(3, 1, 5),
}


def typed(name):
    return f"%{name} : {tensor_type(SHARED[name])}"


def write_broadcasts(folder):
    x, t = normal(*LEADING, 3, 4, 5), "<3x4x5 x f32>"
    leaks = " ".join(f"{name}({typed(name)})" for name in ("decay", "v_leak", "gain", "v_start"))
    rows, columns = x.max(axis=4, keepdims=True), x.max(axis=(2, 3))
    sums = np.float32(SHARED["v_start"]) + np.zeros_like(x[:, 0])
    outer = rows * columns[:, :, None, None] * np.float32(SHARED["threshold"])
    cases = {
        "lif": (
            f'snn.lif "lif" %x {leaks} threshold({typed("threshold")}) reset(subtract, immediate) '
            f": {t} -> <3x4x5 x spikes>",
            simulate(x, reset="subtract", timing="immediate", **SHARED),
        ),
        "li": (
            f'snn.li "li" %x {leaks} : {t} -> {t}',
            simulate(x, **{name: SHARED[name] for name in SHARED.keys() - {"threshold"}}),
        ),
        "rows": (f"snn.max %x axes [2] : {t} -> <3x4x1 x f32>", rows),
        "columns": (f"snn.max %x axes [0, 1] : {t} -> <5 x f32>", columns),
        "outer": (
            f"""snn.cell "outer" (%r = %rows : <3x4x1 x f32>, %c = %columns : <5 x f32>)
                params(%k = {typed("threshold")}) state(v: %v = {typed("v_start")}) -> {t} {{
              %both = arith.mulf %r, %c : f32
              %scaled = arith.mulf %both, %k : f32
              %next = arith.addf %v, %scaled : f32
              snn.next %next : f32 state(%next)
            }}""",
            np.stack([sums := sums + step for step in outer.swapaxes(0, 1)], axis=1),
        ),
    }
    return write_cases(folder, "3x4x5 x f32", cases, **SHARED), x, cases


def test_parameters_and_inputs_broadcast(tmp_path):
    model, x, cases = write_broadcasts(tmp_path)
    assert 0.1 < cases["lif"][1].mean() < 0.9
    check_each(reference(model, x), cases, assert_allclose, atol=1e-5)
    check_each(exact_everywhere(model, x, sms=(86,)), cases, assert_array_equal)


@pytest.mark.parametrize(("mean", "variance"), [(0, -1), (0, 0), (np.inf, 1), (3e38, 0.01)])
def test_a_batch_norm_must_be_finite(tmp_path, mean, variance):
    body = "%y = snn.batch_norm %x mean(%m) variance(%v) epsilon(0) : <2 x f32>"
    model = write_model(tmp_path, "2 x f32", "2 x f32", body, m=[0, mean], v=[1, variance])
    np.save(tmp_path / "x.npy", normal(*LEADING, 2))
    naming = ["snn.batch_norm", "channel 1", "variance"]
    refusal(SNNCC, "reference", model, tmp_path / "x.npy", "-o", tmp_path / "y.npy", naming=naming)
    refusal(SNNCC, model, "-o", tmp_path / "net", naming=naming)


@pytest.mark.parametrize(
    ("op", "gives"),
    [
        ("snn.sum %x axes [0, 1] :", "1 x counts"),
        ("snn.matmul %x, %x : <17x17 x counts>,", "17x17 x counts"),
    ],
)
def test_counts_that_may_not_fit_are_refused(tmp_path, op, gives):
    body = f"%y = {op} <17x17 x counts> -> <{gives}>"
    model = write_model(tmp_path, "17x17 x counts", gives, body)
    refusal(SNNCC, model, "-o", tmp_path / "net", naming=["65535", "f32"])


@pytest.mark.parametrize("write", [write_broadcasts, lambda folder: write_each_op(folder, "f32")])
def test_emitted_text_gives_the_same_bytes(tmp_path, write):
    model, x, _ = write(tmp_path)
    snncc(model, "--emit", "mlir", "-o", tmp_path / "again.mlir")
    again = reference(tmp_path / "again.mlir", x, "--exact")
    assert_same_bytes(again, reference(model, x, "--exact"))
