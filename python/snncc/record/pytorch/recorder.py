"""Follows each operation of a running model, and builds the value of what it gives."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from .. import formulas, shapes
from ..calling import Calling
from ..origins import Origin, best_line, current_origin
from ..values import (
    RANDOM_CAUSE,
    UNSUPPORTED_CAUSE,
    Depends,
    Graph,
    UnsupportedError,
    Value,
    as_float,
    cast,
    constant,
    detach,
    placeholder,
    refused,
)
from . import elementwise
from .memory import Binding, Memory, to_numpy
from .operators import RULES, Operator, describe
from .views import views_of

_BRANCH_CAUSE = "it hands a value that depends on the input to Python, which may branch on it"
_SHAPE_CAUSE = "the shape of its result depends on the input; use torch.where instead"
_HALF_CAUSE = "snncc computes in float32, and cannot follow this type"
_EXACT_TYPES = (torch.float32, torch.float64)


class Recorder(TorchDispatchMode):
    def __init__(self, x: Any, modules: dict[str, Any], parameters: dict[str, Any]) -> None:
        super().__init__()
        self._memory = Memory()
        self._module_names = {id(module): name for name, module in modules.items()}
        self._branches: list[Value] = []
        self._decomposing: list[Operator] = []
        self._input = placeholder(x.shape)
        current_origin.set(Origin("input", "", ""))
        self._memory.define(x, _conform(self._input, x))
        for name, tensor in parameters.items():
            if not tensor.is_complex():
                self._memory.define(tensor, constant(to_numpy(tensor), name))

    @contextmanager
    def watching(self) -> Iterator[None]:
        # With oneDNN, a whole recurrent layer would arrive as one opaque operation.
        was_enabled, torch.backends.mkldnn.enabled = torch.backends.mkldnn.enabled, False
        try:
            with _FunctionWatcher(self), self:
                yield
        finally:
            torch.backends.mkldnn.enabled = was_enabled

    def graph(self, results: Sequence[Any]) -> Graph:
        outputs = [as_float(self._read(torch.as_tensor(result))) for result in results]
        return Graph([self._input], outputs, self._branches)

    def varies(self, tensor: Any) -> bool:
        return self._memory.find(tensor).depends >= Depends.RANDOM

    def refuse_branch(self, label: str, tensors: Sequence[Any], cause: str = _BRANCH_CAUSE) -> None:
        self._locate(label)
        values = [self._read(tensor) for tensor in tensors]
        if any(Depends.INPUT in value.depends for value in values):
            self._branches.append(refused(cause, values))
        else:
            self._branches += values  # The draw that they come from is the refusal.

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        op = describe(func)
        if op.is_composite:
            with self:
                return func.decompose(*args, **kwargs)
        if op.is_factory:
            return func(*args, **kwargs)
        if op.is_view:
            return self._view(op, args, kwargs)

        targets = _tensors(args[0] if op.in_place else [kwargs[key] for key in op.out_keywords])
        tensors = _tensors([args, list(kwargs.values())])
        depends = max((self._memory.find(tensor).depends for tensor in tensors), default=0)
        if op.is_random or depends >= Depends.RANDOM:
            if not _silences_noise(op, args, self._memory):
                return self._compute(op, args, kwargs, targets)
        elif depends and self._keeps_parameter(op, tensors, targets):
            return self._compute(op, args, kwargs, targets)
        for target in targets:
            self._memory.find(target).replace_block(None)
        return func(*args, **kwargs)

    def _keeps_parameter(self, op: Operator, tensors: list[Any], targets: list[Any]) -> bool:
        """Arithmetic on parameters stays in the graph, so that they keep their names."""
        is_simple = op.name in elementwise.RULES and op.name not in elementwise.REPLACING
        are_reals = all(
            tensor.dtype in _EXACT_TYPES or not tensor.requires_grad for tensor in tensors
        )
        return is_simple and are_reals and not targets

    def _view(self, op: Operator, args: Any, kwargs: dict[str, Any]) -> Any:
        self._locate(op.label)
        source, before = self._memory.find(args[0]), args[0].detach() if op.in_place else args[0]
        result = op.overload(*args, **kwargs)
        results = _tensors(result)
        if op.name in ("set", "resize", "resize_as") or args[0].layout != torch.strided:
            if any(self.varies(tensor) for tensor in _tensors([before, args[1:]])):
                self._memory.define(result, refused(UNSUPPORTED_CAUSE, [self._input], result.shape))
            return result
        name = "alias" if op.name == "detach" and _in_custom_function() else op.name
        try:
            views = views_of(name, op.arguments([before, *args[1:]], kwargs)[0], results)
        except UnsupportedError as error:
            value = source.read(before)
            for tensor in results:
                self._memory.define(
                    tensor, refused(str(error), [value], tensor.shape) if value.varies else None
                )
        else:
            for tensor, view in zip(results, views, strict=True):
                self._memory.define_view(tensor, source, view)
        return result

    def _compute(self, op: Operator, args: Any, kwargs: dict[str, Any], targets: list[Any]) -> Any:
        self._locate(op.label)
        positional, keywords = op.arguments(args, kwargs)
        tensors = _tensors([positional, list(keywords.values())])
        # Everything is read before the operation runs, since it may overwrite its operands.
        inputs = [self._read(tensor) for tensor in tensors]
        bindings = [self._memory.find(target) for target in targets]
        for binding, target in zip(bindings, targets, strict=True):
            binding.prepare_to_write(target)
        values: Sequence[Value | None] = []
        cause = RANDOM_CAUSE if op.is_random else UNSUPPORTED_CAUSE
        if _shape_varies(op, tensors, inputs):
            self.refuse_branch(op.label, tensors, cause := _SHAPE_CAUSE)
        elif not op.is_random:
            try:
                values = self._translate(op, positional, keywords, args, kwargs)
            except UnsupportedError as error:
                cause = str(error)

        result = op.overload(*args, **kwargs)
        results = targets or _tensors(result)
        if isinstance(result, bool | int | float | complex):
            self.refuse_branch("item" if op.name == "_local_scalar_dense" else op.label, tensors)
        for index, tensor in enumerate(results):
            value = values[index] if index < len(values) else None
            if value and _drops_fraction(op, tensors, tensor):
                value = formulas.truncate(value)
            value = _conform(value or refused(cause, inputs, tensor.shape), tensor)
            if not torch.is_grad_enabled() and not _in_custom_function():
                value = detach(value)
            if targets and (not op.out_keywords or self._memory.find(tensor) is bindings[index]):
                _write(bindings[index], value)
            elif tensor.numel() and (value.varies or not _has_refusal(value)):
                self._memory.define(tensor, value)
        return result

    def _translate(
        self, op: Operator, positional: list[Any], keywords: dict[str, Any], args: Any, kwargs: Any
    ) -> Sequence[Value | None]:
        if rule := RULES.get(op.name):
            keywords = {key: self._operand(item) for key, item in keywords.items()}
            values = rule(*self._operand(positional), **keywords)
            return values if isinstance(values, tuple) else [values]
        decomposition = op.decomposition()
        # PyTorch defines some operators and their primitives in terms of each other.
        if decomposition is None or op in self._decomposing:
            raise UnsupportedError(UNSUPPORTED_CAUSE)
        self._decomposing.append(op)
        try:
            with self:
                result = decomposition(
                    *args, **{k: v for k, v in kwargs.items() if k not in op.out_keywords}
                )
        finally:
            self._decomposing.pop()
        return [] if result is NotImplemented else [self._read(part) for part in _tensors(result)]

    def _operand(self, argument: Any) -> Any:
        if isinstance(argument, list | tuple):
            return [self._operand(item) for item in argument]
        return self._read(argument) if isinstance(argument, torch.Tensor) else argument

    def _read(self, tensor: Any) -> Value:
        if tensor.is_complex() and not self.varies(tensor):
            return refused(_HALF_CAUSE, [], tensor.shape)
        return self._memory.find(tensor).read(tensor)

    def _locate(self, label: str) -> None:
        # The parts of a decomposition keep the name of the operation that the user wrote.
        if self._decomposing:
            return
        lines, module = [], None
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code is not Calling.run.__code__:
            code = frame.f_code
            lines.append((code.co_filename, frame.f_lineno))
            if (
                module is None
                and code.co_name not in _OWN_METHODS
                and code.co_varnames[:1] == ("self",)
            ):
                module = self._module_names.get(id(frame.f_locals.get("self")))
            frame = frame.f_back
        current_origin.set(Origin(label, module or "", best_line(lines)))


_OWN_METHODS = set(vars(Recorder))


class _FunctionWatcher(TorchFunctionMode):
    """Sees the calls that read a tensor without dispatching an operation on it."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if name in ("tolist", "numpy", "__array__", "__dlpack__"):
            self._refuse_if_varying(name.strip("_"), [args[0]])
        elif name in ("tensor", "as_tensor", "asarray", "new_tensor"):
            lists = [item for item in args if isinstance(item, list | tuple)]
            self._refuse_if_varying(f"torch.{name}", _tensors(lists))
        elif name in ("__repr__", "__format__"):
            with _disable_current_modes():  # Printing a tensor steers nothing.
                return func(*args, **kwargs)
        elif name == "one_hot" and args and self._recorder.varies(args[0]):
            # PyTorch's own would read the indices into Python, to check their range.
            classes = args[1] if len(args) > 1 else kwargs.get("num_classes", -1)
            if classes > 0:
                return (
                    args[0].unsqueeze(-1) == torch.arange(classes, device=args[0].device)
                ).long()
        return func(*args, **kwargs)

    def _refuse_if_varying(self, label: str, tensors: list[Any]) -> None:
        with _disable_current_modes():
            if any(self._recorder.varies(tensor) for tensor in tensors):
                self._recorder.refuse_branch(label, tensors)


def _tensors(held: Any) -> list[Any]:
    if isinstance(held, list | tuple):
        return [tensor for item in held for tensor in _tensors(item)]
    return [held] if isinstance(held, torch.Tensor) else []


def _in_custom_function() -> bool:
    """`autograd.Function` turns off both kinds of gradient, and `no_grad` only the reverse one."""
    return not torch._C._is_fwd_grad_enabled()


def _silences_noise(op: Operator, args: Any, memory: Memory) -> bool:
    """Libraries draw noise even when it is turned off, and then multiply it by zero."""
    if op.name != "mul" or op.in_place or op.out_keywords:
        return False
    depends = [memory.find(x).depends if isinstance(x, torch.Tensor) else 0 for x in args]
    fixed = [x for x, kind in zip(args, depends, strict=True) if kind < Depends.RANDOM]
    return max(depends) < Depends.INPUT and any(not torch.as_tensor(x).any() for x in fixed)


def _shape_varies(op: Operator, tensors: list[Any], inputs: list[Value]) -> bool:
    if op.name == "index":
        return any(index.is_bool and index.varies for index in inputs[1:])
    return torch.Tag.dynamic_output_shape in op.overload.tags


def _drops_fraction(op: Operator, tensors: list[Any], result: Any) -> bool:
    is_integer = not result.is_floating_point() and result.dtype != torch.bool
    return (
        op.name in ("_to_copy", "copy", "fill") and is_integer and tensors[-1].is_floating_point()
    )


def _has_refusal(value: Value) -> bool:
    return value.made_by("Refused") is not None


def _conform(value: Value, tensor: Any) -> Value:
    if (tensor.is_floating_point() or tensor.is_complex()) and tensor.dtype not in _EXACT_TYPES:
        return value if _has_refusal(value) else refused(f"{_HALF_CAUSE}", [value], tensor.shape)
    return shapes.expand(cast(value, tensor.dtype == torch.bool), tensor.shape)


def _write(binding: Binding, value: Value) -> None:
    try:
        binding.write(value)
    except UnsupportedError as error:
        binding.replace_block(refused(str(error), [value], binding.block.place.shape))
