"""Cells run exactly as they are written, also where processors would differ."""

import itertools

import numpy as np
import pytest
from everywhere import exact_in_each_schedule, exact_on_cpus
from handwritten import copy_model, write_model
from numpy.testing import assert_array_equal
from programs import SNNCC, assert_same_bytes, refusal

CORNERS = np.array(
    [0.0, -0.0, 1, -1, 0.1, 2.5, -2.5, 1e-40, 3e9, -3e9, 3e38, np.inf, -np.inf, np.nan], np.float32
)


def write_cell(folder, width, lines, gives="f32", header="", **params):
    """A model of one cell, whose input is %a."""
    takes, output = f"{width} x f32", f"{width} x {gives}"
    body = f'%y = snn.cell "custom" (%a = %x : <{takes}>) {header} -> <{output}> {{\n{lines}\n}}'
    return write_model(folder, takes, output, body, **params)


def test_adaptive_threshold(tmp_path):
    rng = np.random.default_rng(0)
    decay, v = rng.random((2, 37), np.float32)
    x = rng.normal(0.7, 1, (3, 100, 37)).astype(np.float32)
    output = exact_in_each_schedule(copy_model("adaptive", tmp_path, decay=decay, rest=v), x)

    boost, fired = np.float32(0.5), np.float32(0)
    for step in range(100):
        boost = 0.75 * boost + fired
        u = decay * v + x[:, step]
        fired = u > 1 + boost
        v = np.where(fired, u - (1 + boost), u)
        assert_array_equal(output[:, step], fired)
    assert output.any()


def to_int32(x):
    return np.nan_to_num(x.astype(np.float64)).clip(-(2**31), 2**31 - 1).astype(np.int32)


def formulas(a, b):
    """Pairs of a cell's lines, which compute %r from %a and %b, and the result in numpy."""
    for op, result in {
        "arith.addf %a, %b": a + b,
        "arith.subf %a, %b": a - b,
        "arith.mulf %a, %b": a * b,
        "arith.divf %a, %b": a / b,
        "arith.maximumf %a, %b": np.where(a > b, a, b),
        "arith.minimumf %a, %b": np.where(a < b, a, b),
        "arith.negf %a": -a,
        "math.absf %a": np.abs(a),
        "math.sqrt %a": np.sqrt(a),
        "math.floor %a": np.floor(a),
        "math.ceil %a": np.ceil(a),
    }.items():
        yield f"%r = {op} : f32", result

    unordered = np.isnan(a) | np.isnan(b)
    tests = {"eq": a == b, "ne": a != b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}
    predicates = {"ord": ~unordered, "uno": unordered, "true": True, "false": False}
    for name, holds in tests.items():
        predicates |= {f"o{name}": holds & ~unordered, f"u{name}": holds | unordered}
    for name, holds in predicates.items():
        yield f"%r.c = arith.cmpf {name}, %a, %b : f32\n%r = arith.uitofp %r.c : i1 to f32", holds

    i, j = to_int32(a), to_int32(b)
    yield "%r = arith.sitofp %i : i32 to f32", i
    yield "%r = arith.uitofp %i : i32 to f32", i.astype(np.uint32)
    for op, function in {
        "andi": np.bitwise_and,
        "ori": np.bitwise_or,
        "xori": np.bitwise_xor,
    }.items():
        yield f"%r.n = arith.{op} %i, %j : i32\n%r = arith.sitofp %r.n : i32 to f32", function(i, j)
        yield (
            f"%r.c = arith.{op} %less, %same : i1\n%r = arith.sitofp %r.c : i1 to f32",
            -function(a <= b, a == b).astype(np.int32),
        )
    yield (
        "%r.k = arith.constant -7 : i32\n%r.n = arith.select %less, %i, %r.k : i32\n"
        "%r = arith.sitofp %r.n : i32 to f32",
        np.where(a <= b, i, -7),
    )


def test_every_op_on_every_corner(tmp_path):
    """Neuron n computes formula n, and each step has another pair of operands."""
    a, b = np.array(list(itertools.product(CORNERS, CORNERS))).T
    with np.errstate(all="ignore"):
        texts, results = zip(*formulas(a, b), strict=True)
    lines = """
        %i = arith.fptosi %a : f32 to i32
        %j = arith.fptosi %b : f32 to i32
        %less = arith.cmpf ole, %a, %b : f32
        %same = arith.cmpf oeq, %a, %b : f32
        %chosen0 = arith.constant 0.0 : f32"""
    for n, text in enumerate(texts):
        lines += f"""
            {text.replace("%r", f"%r{n}")}
            %n{n} = arith.constant {n}.0 : f32
            %is{n} = arith.cmpf oeq, %which, %n{n} : f32
            %chosen{n + 1} = arith.select %is{n}, %r{n}, %chosen{n} : f32"""

    # The operands come in as successive steps, so a carry brings the two together.
    width, frame = len(texts), f"<{len(texts)} x f32>"
    body = f"""
        %y = snn.cell "all" (%b = %x : {frame}, %a = %before : {frame}) params(%which = %numbers)
            -> {frame} {{ {lines}
            snn.next %chosen{width} : f32
        }}"""
    model = write_model(
        tmp_path, frame[1:-1], frame[1:-1], body, carries_input=True, numbers=range(width)
    )
    steps = np.stack([a, b], axis=1).reshape(1, -1, 1).repeat(width, axis=2)
    output = exact_in_each_schedule(model, steps, sms=[53, 86])[0, 1::2]

    for text, result, column in zip(texts, results, output.T, strict=True):
        expected = np.broadcast_to(result, a.shape).astype(np.float32)
        expected[np.isnan(expected)] = np.nan
        assert column.tobytes() == expected.tobytes(), text


def test_nothing_is_contracted_or_reassociated(tmp_path):
    lines = """
        %big = arith.constant 4096.0 : f32
        %square = arith.mulf %a, %a : f32
        %error = arith.subf %square, %rounded : f32
        %up = arith.addf %a, %big : f32
        %coarse = arith.subf %up, %big : f32
        %r = arith.addf %error, %coarse : f32
        snn.next %r : f32"""
    a = np.random.default_rng(0).uniform(1, 2, 37).astype(np.float32)
    model = write_cell(tmp_path, 37, lines, header="params(%rounded = %squares)", squares=a * a)
    assert_same_bytes(exact_in_each_schedule(model, a[None], sms=[86])[0, 0], a + 4096 - 4096)


def test_state_is_flushed_when_stored_and_only_then(tmp_path):
    lines = "snn.next %v : f32 state(%a)"
    model = write_cell(tmp_path, 6, lines, header="state(v: %v = 1.0e-35)")
    below = np.nextafter(np.float32(2.0**-100), 0)
    x = np.array([[2.0**-100, -(2.0**-100), below, -below, -0.0, np.nan]] * 2, np.float32)
    expected = np.array([[1e-35] * 6, [2.0**-100, -(2.0**-100), 0, 0, 0, np.nan]], np.float32)
    assert_same_bytes(exact_in_each_schedule(model, x, sms=[86])[0], expected)


COUNTER = "%n = arith.fptosi %a : f32 to i32\nsnn.next %n : i32"
MULTI = """%y = snn.if "custom" %x threshold(1.0) fire(multi) reset(zero, immediate)
    : <7 x f32> -> <7 x counts>"""


@pytest.mark.parametrize(
    ("layer", "bad_counts"), [("cell", [256, -1, np.inf]), ("neuron", [256, 1e30, np.inf])]
)
def test_counts_stay_within_a_byte(layer, bad_counts, tmp_path):
    if layer == "cell":
        model = write_cell(tmp_path, 7, COUNTER, gives="counts")
    else:
        model = write_model(tmp_path, "7 x f32", "7 x counts", MULTI)
    x = np.zeros((4, 9, 7))
    x[2, 5, 6] = 255
    assert_array_equal(exact_on_cpus(model, x), x)

    inputs, output = tmp_path / "x.npy", tmp_path / "y.npy"
    interpreter = [SNNCC, "reference", model]
    commands = [interpreter, [*interpreter, "--exact"], [model.with_suffix(""), "run"]]
    for count, command in itertools.product(bad_counts, commands):
        x[2, 5, 6] = count
        np.save(inputs, x)
        refusal(*command, inputs, "-o", output, naming=["custom", "sample 2"])
        assert not output.exists()


@pytest.mark.parametrize("op", ["minimumf", "maximumf"])
def test_a_second_limit_stops_the_nan_that_the_first_let_through(op, tmp_path):
    body = f"""%y = snn.cell "c" (%a = %x : <3 x f32>) -> <3 x f32> {{
        %half = arith.constant 0.5 : f32
        %first = arith.{op} %half, %a : f32
        %second = arith.{op} %first, %half : f32
        snn.next %second : f32
    }}"""
    model = write_model(tmp_path, "3 x f32", "3 x f32", body)
    output = exact_in_each_schedule(model, np.array([[[0, 1, np.nan]]], np.float32), sms=[86])
    assert output.ravel().tolist() == ([0, 0.5, 0.5] if op == "minimumf" else [0.5, 1, 0.5])


@pytest.mark.parametrize("zero", ["0.0", "-0.0"])
@pytest.mark.parametrize("op", ["minimumf", "maximumf"])
def test_minimum_and_maximum_against_a_zero_keep_their_sign(op, zero, tmp_path):
    body = f"""%y = snn.cell "c" (%a = %x : <4 x f32>) -> <4 x f32> {{
        %zero = arith.constant {zero} : f32
        %picked = arith.{op} %a, %zero : f32
        snn.next %picked : f32
    }}"""
    model = write_model(tmp_path, "4 x f32", "4 x f32", body)
    inputs = np.array([[[0.0, -0.0, np.nan, np.nan]]], np.float32)
    inputs.view(np.uint32)[0, 0, 3] = 0x7FA00000  # A signalling NaN.
    output = exact_in_each_schedule(model, inputs, sms=[86])
    assert_same_bytes(output, np.full_like(inputs, float(zero)))
