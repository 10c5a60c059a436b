"""Watches the calls that read a tensor into Python without dispatching an operation on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import _disable_current_modes

from .operators import tensors_in

if TYPE_CHECKING:
    from .recorder import Recorder

_READ_ELEMENTS = {"__array__", "__dlpack__", "data_ptr", "numpy", "tolist"}
_READ_SHAPE = {"__iter__", "__len__", "nelement", "numel", "size", "unbind"}


# PyTorch does not annotate its modes.
_FunctionMode: Any = TorchFunctionMode


class EscapeWatcher(_FunctionMode):  # type: ignore[misc]
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if name in _READ_ELEMENTS:
            self._refuse_if(self._recorder.varies, name.strip("_"), [args[0]])
        elif name in _READ_SHAPE or getattr(func, "__self__", None) is torch.Tensor.shape:
            self._refuse_if(self._recorder.shape_varies, name, tensors_in(args))
        elif name in ("tensor", "as_tensor", "asarray", "new_tensor"):
            lists = [item for item in args if isinstance(item, list | tuple)]
            self._refuse_if(self._recorder.varies, f"torch.{name}", tensors_in(lists))
        elif name in ("__repr__", "__format__"):
            with _disable_current_modes():  # Printing a tensor steers nothing.
                return func(*args, **kwargs)
        elif name == "one_hot" and args and self._recorder.varies(args[0]):
            # PyTorch's own would read the indices into Python, to check their range.
            classes = args[1] if len(args) > 1 else kwargs.get("num_classes", -1)
            if classes > 0:
                positions = torch.arange(classes, device=args[0].device)
                return (args[0].unsqueeze(-1) == positions).long()
        return func(*args, **kwargs)

    def _refuse_if(self, test: Callable[[Any], bool], label: str, tensors: list[Any]) -> None:
        if any(map(test, tensors)):
            with _disable_current_modes():
                self._recorder.refuse_branch(label, tensors)
