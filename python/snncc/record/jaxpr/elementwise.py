"""Rules for the primitives that work element by element.

A rule takes values for the operands, and the primitive's parameters as keywords. The interpreter
gives the result its type and broadcasts it to its shape.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from jax import lax

from .. import formulas
from ..values import Value, arithmetic, compare, detach, where


def _select(which: Value, *cases: Value) -> Value:
    if which.is_bool:
        return where(which, cases[1], cases[0])
    result = cases[0]
    for index, case in enumerate(cases[1:], 1):
        result = where(compare("Equal", which, index), case, result)
    return result


def _round(x: Value, *, rounding_method: Any) -> Value:
    if rounding_method == lax.RoundingMethod.TO_NEAREST_EVEN:
        return arithmetic("Round", x)
    whole = formulas.truncate(x)
    return whole + formulas.truncate((x - whole) * 2)


def _ignoring_parameters(rule: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *operands, **_: rule(*operands)


_SAME_IN_ONNX = {
    "abs": "Abs",
    "add": "Add",
    "add_any": "Add",
    "ceil": "Ceil",
    "cos": "Cos",
    "div": "Div",
    "erf": "Erf",
    "exp": "Exp",
    "floor": "Floor",
    "log": "Log",
    "logistic": "Sigmoid",
    "max": "Max",
    "min": "Min",
    "mul": "Mul",
    "neg": "Neg",
    "pow": "Pow",
    "sign": "Sign",
    "sin": "Sin",
    "sqrt": "Sqrt",
    "sub": "Sub",
    "tanh": "Tanh",
}
_COMPARISONS = {
    "eq": "Equal",
    "ge": "GreaterOrEqual",
    "gt": "Greater",
    "le": "LessOrEqual",
    "lt": "Less",
}

_PLAIN: dict[str, Callable[..., Value]] = {
    **{name: partial(arithmetic, op) for name, op in _SAME_IN_ONNX.items()},
    **{name: partial(compare, op) for name, op in _COMPARISONS.items()},
    **{name: partial(formulas.bitwise, name.title()) for name in ("and", "not", "or", "xor")},
    **{
        name: lambda x: x
        for name in ("convert_element_type", "copy", "name", "sharding_constraint")
    },
    **formulas.FUNCTIONS,
    "clamp": lambda low, x, high: formulas.clamp(x, low, high),
    "is_finite": formulas.is_finite,
    "rem": formulas.fmod,
    "select_n": _select,
    "square": lambda x: x * x,
    "stop_gradient": detach,
}

RULES: dict[str, Callable[..., Any]] = {
    **{name: _ignoring_parameters(rule) for name, rule in _PLAIN.items()},
    "device_put": lambda *operands, **_: operands,
    "integer_pow": lambda x, *, y: formulas.power(x, y),
    "optimization_barrier": lambda *operands: operands,
    "round": _round,
}
