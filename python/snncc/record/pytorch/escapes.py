"""Watches the calls that read a tensor into Python without dispatching an operation on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import _disable_current_modes

from .operators import tensors_in

if TYPE_CHECKING:
    from .recorder import Recorder


class EscapeWatcher(TorchFunctionMode):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if name in ("tolist", "numpy", "__array__", "__dlpack__"):
            self._refuse_if_varying(name.strip("_"), [args[0]])
        elif name in ("tensor", "as_tensor", "asarray", "new_tensor"):
            lists = [item for item in args if isinstance(item, list | tuple)]
            self._refuse_if_varying(f"torch.{name}", tensors_in(lists))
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

    def _refuse_if_varying(self, label: str, tensors: list[Any]) -> None:
        with _disable_current_modes():
            if any(self._recorder.varies(tensor) for tensor in tensors):
                self._recorder.refuse_branch(label, tensors)
