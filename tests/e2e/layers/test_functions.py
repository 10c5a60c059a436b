"""A cell's functions are as close as docs/functions.md says, and give the same bytes everywhere."""

import itertools
import math

import numpy as np
import pytest
from cuda_tools import assemble, needs_cuda_tools
from everywhere import exact_everywhere
from handwritten import write_model
from numpy.testing import assert_array_equal
from programs import assert_same_bytes, reference

# Each function in float64, and its largest error in ulp.
FUNCTIONS = {
    "exp": (np.exp, 1.1),
    "tanh": (np.tanh, 6),
    "erf": (np.vectorize(math.erf), 1.4),
    "log": (np.log, 1),
    "sin": (np.sin, 1.6),
    "cos": (np.cos, 1.6),
    "powf": (np.power, 0.51),
}
WIDTH = 37

SPECIAL = [0, 1e-45, 1e-40, 2.0**-126, 0.5, 1, 2, 2.5, 3, 2**23 + 1, 2**24, 3.4e38, np.inf, np.nan]
# Where a function changes its formula, overflows or underflows.
SEAMS = [0.175, 0.70710677, 1, 1.4142135, 4, 88.72283, 89, 103.972, 104]
# The first is the f32 that is nearest to a multiple of pi/2.
NEAR_ZEROS = [16367173 * 2.0**72, *(np.pi / 2 * np.arange(1, 200))]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It takes a row of x and a row of y, and gives a row for each function."""
    row, takes, gives = f"<{WIDTH} x f32>", f"2x{WIDTH} x f32", f"{len(FUNCTIONS) * WIDTH} x f32"
    body = f"""
    %first = snn.slice %x from 0 : <{takes}> -> {row}
    %second = snn.slice %x from {WIDTH} : <{takes}> -> {row}"""
    for name in FUNCTIONS:
        body += f"""
    %{name} = snn.cell "{name}" (%a = %first : {row}, %b = %second : {row}) -> {row} {{
      %r = math.{name} {"%a, %b" if name == "powf" else "%a"} : f32
      snn.next %r : f32
    }}"""
    rows = ", ".join(f"%{name} : {row}" for name in FUNCTIONS)
    body += f"\n%y = snn.concat {rows} -> <{gives}>"
    return write_model(tmp_path_factory.mktemp("functions"), takes, gives, body)


def exactly(model, inputs):
    return reference(model, inputs, "--exact")


def evaluate(model, x, y, run=exactly):
    """Each function's results, by its name."""
    operands = np.float32([np.resize(values, len(x) + -len(x) % WIDTH) for values in (x, y)])
    output = run(model, operands.reshape(1, 2, -1, WIDTH).transpose(0, 2, 1, 3).copy())
    rows = output.reshape(-1, len(FUNCTIONS), WIDTH).transpose(1, 0, 2)
    return {name: row.ravel()[: len(x)] for name, row in zip(FUNCTIONS, rows, strict=True)}


def with_both_signs(values):
    return np.concatenate([np.float32(values), -np.float32(values)])


def special_pairs():
    return np.array(list(itertools.product(with_both_signs(SPECIAL), repeat=2))).T


@np.errstate(all="ignore")
def arguments(count):
    """Values of x from all bit patterns and from where the functions change, and a y for each."""
    rng = np.random.default_rng(0)
    anywhere = rng.integers(0, 2**32, count // 2, np.uint32).view(np.float32)
    near = rng.uniform(-1, 1, count // 2) * rng.choice([0.5, 2, 10, 105], count // 2)
    hard = with_both_signs(SEAMS + NEAR_ZEROS)
    neighbours = [np.nextafter(hard, 0), np.nextafter(hard, 2 * hard)]
    x = np.concatenate([anywhere, near.astype(np.float32), hard, *neighbours])
    # The powers span all of f32 and a little more, and most negative bases get a whole exponent.
    y = (rng.uniform(-155, 132, len(x)) / np.log2(np.abs(x))).astype(np.float32)
    y = np.where((x < 0) & (rng.random(len(x)) < 0.9), np.rint(y), y)
    return np.concatenate([special_pairs(), [x, y]], axis=1)


@np.errstate(all="ignore")
def in_float64(name, x, y):
    operands = (x, y) if name == "powf" else (x,)
    return FUNCTIONS[name][0](*np.float64(operands))


@np.errstate(all="ignore")
def ulps(actual, exact):
    """Where the nearest float is not finite, `actual` must be that."""
    nearest = exact.astype(np.float32)
    finite = np.isfinite(nearest)
    assert_array_equal(actual[~finite], nearest[~finite])
    return np.abs(actual[finite] - exact[finite]) / np.spacing(np.abs(nearest[finite]))


def test_errors(model):
    x, y = arguments(2**19)
    pinned, in_library = evaluate(model, x, y), evaluate(model, x, y, reference)
    for name, (_, largest) in FUNCTIONS.items():
        exact = in_float64(name, x, y)
        assert ulps(pinned[name], exact).max() < largest, name
        assert ulps(in_library[name], exact).max() < 0.501, name


def test_zeros_infinities_and_nans_are_those_of_c(model):
    x, y = special_pairs()
    for name, actual in evaluate(model, x, y).items():
        expected = in_float64(name, x, y)
        if name == "tanh":
            expected[x == 0] = 0  # Its formula loses the sign of -0.
        expected[np.isnan(expected)] = np.nan
        special = np.isin(np.abs(expected), [0, 1, np.inf]) | np.isnan(expected)
        assert special.any(), name
        assert_same_bytes(actual[special], expected[special].astype(np.float32))


def test_powers_that_are_floats_are_exact(model):
    twos = [(2, n) for n in range(-149, 128)] + [(2.0**n, -1) for n in range(-127, 128)]
    wholes = [(b, n) for b in range(-300, 300) for n in range(25) if abs(b) ** n <= 2**24]
    roots = [(b * b, n) for b in range(1, 256) for n in (0.5, 1.5)]
    x, y = np.float32(twos + wholes + roots).T
    assert_array_equal(evaluate(model, x, y)["powf"], in_float64("powf", x, y))


@np.errstate(all="ignore")
def test_a_square_is_a_product(model):
    """The squares of these odd numbers lie halfway between two floats."""
    x = np.concatenate([np.arange(4097, 5793, 2, np.float32), arguments(2**10)[0]])
    assert_array_equal(evaluate(model, x, np.full_like(x, 2))["powf"], x * x)


def test_the_same_bytes_everywhere(model):
    results = evaluate(model, *arguments(2**14), exact_everywhere)
    assert all(len(np.unique(values)) > 1000 for values in results.values())


@needs_cuda_tools
@pytest.mark.parametrize("sm", [53, 87])
def test_ptxas_needs_no_stack_for_them(model, sm, tmp_path):
    assert not any(assemble(tmp_path, sm, model).spilled_bytes.values())
