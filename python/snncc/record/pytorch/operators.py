"""What the recorder needs to know about an ATen operator, read once from its schema."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._decomp import decomposition_table

from . import elementwise, indexing, layers

RULES: dict[str, Callable[..., Any]] = {**elementwise.RULES, **indexing.RULES, **layers.RULES}

# These take only the shape and type of their tensor.
_FACTORIES = {
    *("empty_like", "full_like", "ones_like", "zeros_like", "is_same_size"),
    *("new_empty", "new_empty_strided", "new_full", "new_ones", "new_zeros"),
}
# These share memory with their tensor although their schemas do not say so.
_UNDECLARED_VIEWS = {"_unsafe_view", "unsafe_split", "unsafe_split_with_sizes"}
# These are tagged as random for what they do only in training.
_RANDOM_ONLY_IN_TRAINING = {"_scaled_dot_product_flash_attention_for_cpu", "rrelu_with_noise"}
# These keywords do not change what is computed, once the result has been given its type.
_STORAGE_KEYWORDS = {"dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking"}


def tensors_in(held: Any) -> list[Any]:
    if isinstance(held, list | tuple):
        return [tensor for item in held for tensor in tensors_in(item)]
    return [held] if isinstance(held, torch.Tensor) else []


@dataclass(frozen=True)
class Operator:
    overload: Any
    label: str
    # In-place and `out=` forms have the name of the form that returns its result.
    name: str
    in_place: bool
    out_keywords: tuple[str, ...]
    is_view: bool
    is_factory: bool
    is_random: bool
    is_composite: bool

    def arguments(
        self, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """Fills in the positional defaults, and keeps only the keywords that a rule needs."""
        omitted = [
            item for item in self.overload._schema.arguments[len(args) :] if not item.kwarg_only
        ]
        ignored = _STORAGE_KEYWORDS.union(self.out_keywords)
        positional = [item.default_value for item in omitted if item.name not in ignored]
        return [*args, *positional], {key: kwargs[key] for key in kwargs if key not in ignored}

    @property
    def is_elementwise(self) -> bool:
        return self.name in elementwise.RULES

    def targets(self, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
        """Gives the tensors that the operator writes into."""
        return tensors_in(args[0] if self.in_place else [kwargs[key] for key in self.out_keywords])

    def shape_givers(self, tensors: list[Any]) -> list[Any]:
        """Gives the operands whose elements decide the shape of the result."""
        if self.name == "index":
            return [index for index in tensors[1:] if index.dtype in (torch.bool, torch.uint8)]
        return tensors if torch.Tag.dynamic_output_shape in self.overload.tags else []

    def decomposition(self) -> Callable[..., Any] | None:
        """Gives PyTorch's own way to compute the results from simpler operators, without writes."""
        if self.overload.namespace == "prims":
            return getattr(self.overload, "prim_impl", None)
        if self.in_place or self.out_keywords:
            return getattr(torch.ops.aten, self.name, None)
        found: Callable[..., Any] | None = decomposition_table.get(self.overload)
        return found


@functools.cache
def describe(overload: Any) -> Operator:
    schema = overload._schema
    label = schema.name.replace("::", ".")
    name = label.removeprefix("aten.")
    written = [item for item in schema.arguments if item.alias_info and item.alias_info.is_write]
    in_place = any(item.name == schema.arguments[0].name for item in written if not item.kwarg_only)
    if name.startswith("__"):
        name = name.strip("_").removeprefix("i" if in_place else "")
    name = name.removesuffix("_")
    is_view = overload.is_view or torch.Tag.inplace_view in overload.tags
    is_random = torch.Tag.nondeterministic_seeded in overload.tags
    composite = torch._C.DispatchKey.CompositeImplicitAutograd
    return Operator(
        overload,
        "item" if name == "_local_scalar_dense" else label,
        name,
        in_place,
        tuple(item.name for item in written if item.kwarg_only),
        is_view=overload.namespace == "aten" and (is_view or name in _UNDECLARED_VIEWS),
        is_factory=name in _FACTORIES,
        is_random=is_random and name not in _RANDOM_ONLY_IN_TRAINING,
        is_composite=overload.has_kernel_for_dispatch_key(composite) and name not in RULES,
    )
