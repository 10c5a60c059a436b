"""Rules for the operators that work element by element.

A rule takes the operator's arguments in the order of its schema, with values for tensors. The
recorder gives the result its type and broadcasts it to its shape.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import formulas
from ..values import (
    RANDOM_CAUSE,
    Operand,
    UnsupportedError,
    Value,
    arithmetic,
    as_float,
    compare,
    constant,
    logical,
    where,
)


def _scaled(x: Operand, factor: float) -> Value:
    return as_float(x) if factor == 1 else as_float(x) * factor


def _remainder(a: Operand, b: Operand) -> Value:
    """Unlike Mod, the result has the sign of the divisor."""
    rest = formulas.fmod(a, b)
    has_other_sign = compare("Less", arithmetic("Sign", rest) * b, 0)
    return where(has_other_sign, rest + b, rest)


def _floor_divide(a: Operand, b: Operand) -> Value:
    # Floor(a / b) would be one too high where the quotient rounds up to a whole number.
    return arithmetic("Round", (a - _remainder(a, b)) / b)


def _divide(a: Operand, b: Operand, rounding_mode: str | None = None) -> Value:
    if rounding_mode == "floor":
        return _floor_divide(a, b)
    quotient = arithmetic("Div", a, b)
    return formulas.truncate(quotient) if rounding_mode else quotient


def _round(x: Value, decimals: int = 0) -> Value:
    if decimals == 0:
        return arithmetic("Round", x)
    return arithmetic("Round", x * 10.0**decimals) / 10.0**decimals


def _lerp(start: Value, end: Value, weight: Operand) -> Value:
    """PyTorch starts from the nearer end."""
    difference = end - start
    near_start, near_end = start + weight * difference, end - difference * (1 - weight)
    if isinstance(weight, Value):
        return where(compare("Less", arithmetic("Abs", weight), 0.5), near_start, near_end)
    return near_start if abs(weight) < 0.5 else near_end


def _heaviside(x: Value, at_zero: Value) -> Value:
    if at_zero.literal is not None and at_zero.literal.size == 1 and at_zero.literal in (0, 1):
        return compare("GreaterOrEqual" if at_zero.literal else "Greater", x, 0)
    return where(compare("Equal", x, 0), at_zero, compare("Greater", x, 0))


def _softplus(x: Value, beta: float, threshold: float) -> Value:
    scaled = _scaled(x, beta)
    soft = arithmetic("Softplus", scaled)
    return where(compare("Greater", scaled, threshold), x, soft if beta == 1 else soft / beta)


def _elu(x: Value, alpha: float, scale: float, input_scale: float) -> Value:
    if input_scale == 1:
        return _scaled(arithmetic("Elu", x, alpha=float(alpha)), scale)
    below = arithmetic("Elu", x * input_scale, alpha=float(alpha))
    return _scaled(where(compare("Greater", x, 0), x, below), scale)


def _rrelu(
    x: Value, _noise: Value, low: float, high: float, training: bool, _generator: Any
) -> Value:
    if training:
        raise UnsupportedError(RANDOM_CAUSE)
    return arithmetic("LeakyRelu", x, alpha=(low + high) / 2)


_SAME_IN_ONNX = {
    "abs": "Abs",
    "ceil": "Ceil",
    "cos": "Cos",
    "erf": "Erf",
    "exp": "Exp",
    "floor": "Floor",
    "hardswish": "HardSwish",
    "log": "Log",
    "maximum": "Max",
    "minimum": "Min",
    "mul": "Mul",
    "neg": "Neg",
    "reciprocal": "Reciprocal",
    "relu": "Relu",
    "sgn": "Sign",
    "sigmoid": "Sigmoid",
    "sign": "Sign",
    "sin": "Sin",
    "sqrt": "Sqrt",
    "tanh": "Tanh",
    "_prelu_kernel": "PRelu",
}
_COMPARISONS = {
    "eq": "Equal",
    "ge": "GreaterOrEqual",
    "gt": "Greater",
    "isnan": "IsNaN",
    "le": "LessOrEqual",
    "lt": "Less",
}
_LOGIC = {"and": "And", "not": "Not", "or": "Or", "xor": "Xor"}

RULES: dict[str, Callable[..., Any]] = {
    **{name: partial(arithmetic, op) for name, op in _SAME_IN_ONNX.items()},
    **{name: partial(compare, op) for name, op in _COMPARISONS.items()},
    **{f"logical_{name}": partial(logical, op) for name, op in _LOGIC.items()},
    **{f"bitwise_{name}": partial(formulas.bitwise, op) for name, op in _LOGIC.items()},
    **formulas.FUNCTIONS,
    "_to_copy": lambda x: x,
    "add": lambda a, b, alpha=1: a + _scaled(b, alpha),
    "addcdiv": lambda x, a, b, value=1: x + _scaled(a, value) / b,
    "addcmul": lambda x, a, b, value=1: x + _scaled(a, value) * b,
    "clamp": formulas.clamp,
    "clamp_max": partial(arithmetic, "Min"),
    "clamp_min": partial(arithmetic, "Max"),
    "clone": lambda x: x,
    "copy": lambda _, source, non_blocking=False: source,
    "div": _divide,
    "elu": _elu,
    "fill": lambda _, filling: as_float(filling),
    "floor_divide": _floor_divide,
    "fmod": formulas.fmod,
    "gelu": lambda x, approximate="none": arithmetic("Gelu", x, approximate=approximate),
    "hardsigmoid": partial(arithmetic, "HardSigmoid", alpha=1 / 6, beta=0.5),
    "hardtanh": formulas.clamp,
    "heaviside": _heaviside,
    "isinf": lambda x: compare("Equal", arithmetic("Abs", x), math.inf),
    "leaky_relu": lambda x, slope: arithmetic("LeakyRelu", x, alpha=float(slope)),
    "lerp": _lerp,
    "log10": lambda x: arithmetic("Log", x) / math.log(10),
    "log2": lambda x: arithmetic("Log", x) / math.log(2),
    "masked_fill": lambda x, mask, filling: where(mask, filling, x),
    "pow": formulas.power,
    "remainder": _remainder,
    "round": _round,
    "rrelu_with_noise": _rrelu,
    "rsub": lambda a, b, alpha=1: b - _scaled(a, alpha),
    "softplus": _softplus,
    "sub": lambda a, b, alpha=1: a - _scaled(b, alpha),
    "trunc": formulas.truncate,
    "where": where,
    "zero": lambda _: constant(0),
}
