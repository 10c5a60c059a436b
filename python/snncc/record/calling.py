"""Calls a model on a whole input, and picks the results to keep."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from snncc.errors import Error


@dataclasses.dataclass(frozen=True)
class Calling:
    """The keywords of `snncc.compile` that say how a model is called."""

    time_axis: int | None
    steps: int | None
    call: Literal["sequence", "step", "cell"]
    outputs: Sequence[int] | None

    def run(
        self,
        model: Any,
        x: Any,
        unstack: Callable[[Any, int], Sequence[Any]],
        stack: Callable[[Any, int], Any],
        copy: Callable[[Any], Any] = lambda tensor: tensor,
    ) -> list[Any]:
        """Gives the kept tensors. `unstack`, `stack` and `copy` are the framework's own."""
        if self.call == "sequence":
            return self._keep(model(x))
        if self.time_axis is not None:
            axis = self.time_axis % x.ndim
            frames = unstack(x, axis)
        elif self.steps:
            axis, frames = 0, [x] * self.steps
        else:
            raise Error(f'call="{self.call}" with time_axis=None needs steps')

        kept, state = [], None
        for frame in frames:
            if self.call == "cell":
                result, state = _result_and_state(model(frame, state))
            else:
                result = model(frame)
            # A model may return its state, and change that in place in the next step.
            kept.append([copy(tensor) for tensor in self._keep(result)])
        if any(len(step) != len(kept[0]) for step in kept):
            raise Error("the model gives a different number of results from step to step")
        if any(tensor.ndim < axis for tensor in kept[0]):
            raise Error(f"a step's result has too few axes to be stacked along time_axis={axis}")
        return [stack(steps, axis) for steps in zip(*kept, strict=True)]

    def _keep(self, result: Any) -> list[Any]:
        parts = _parts(result)
        results = [result] if parts is None else parts
        if self.outputs is not None:
            if any(not -len(results) <= index < len(results) for index in self.outputs):
                raise Error(
                    f"outputs={list(self.outputs)} is out of range: "
                    f"the model's results are numbered 0 to {len(results) - 1}"
                )
            results = [results[index] for index in self.outputs]
        tensors = _tensors(results)
        if not tensors:
            raise Error("the kept results of the model hold no tensor")
        return tensors


def _result_and_state(returned: Any) -> tuple[Any, Any]:
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise Error('with call="cell", the model must return a pair: (result, state)')
    return returned[0], returned[1]


def _parts(result: Any) -> list[Any] | None:
    if isinstance(result, Mapping):
        return list(result.values())
    if isinstance(result, tuple | list):
        return list(result)
    if dataclasses.is_dataclass(result):
        return [getattr(result, field.name) for field in dataclasses.fields(result)]
    return None


def _tensors(result: Any) -> list[Any]:
    parts = _parts(result)
    if parts is None:
        return [result] if hasattr(result, "shape") else []
    return [tensor for part in parts for tensor in _tensors(part)]
