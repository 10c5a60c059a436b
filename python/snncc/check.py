"""Checks a compiled model against its framework, on the example and on drawn input."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from snncc.build import Translation
from snncc.compiler import run_program, without_folder
from snncc.errors import Error
from snncc.kinds import Kind, narrowest_kind
from snncc.lengths import Lengths
from snncc.network import Binding
from snncc.original import Original
from snncc.tensors import Array, to_numpy

_TOLERANCE = 1e-4

# The draws are the same in every import, so that a model never passes or fails by chance.
_SEED = 0


def draw_like(example: Array, shape: tuple[int, ...], kind: Kind) -> Array:
    """Draws from the example's values, unless they would leave the model's input unexplored."""
    random = np.random.default_rng(_SEED)
    if example.dtype.kind != "f":
        kind = narrowest_kind(example)
    if example.min() < example.max() and narrowest_kind(example) == kind:
        values = random.choice(example.ravel(), shape)
    elif kind == "real":
        values = random.standard_normal(shape) * max(1, np.abs(example).max())
    else:
        values = np.minimum(random.poisson(0.3, shape), 1 if kind == "spikes" else 255)
    return np.asarray(values, example.dtype)


def agree(actual: Array, expected: Array, batch_axis: int) -> bool:
    """Whole numbers must be equal, and others near, for the sample's largest magnitude."""
    if actual.shape != expected.shape:
        return False
    actual, expected = (
        np.moveaxis(values, batch_axis, 0).reshape(values.shape[batch_axis], -1).astype(np.float64)
        for values in (actual, expected)
    )
    if all(np.array_equal(values, np.floor(values)) for values in (actual, expected)):
        return np.array_equal(actual, expected)
    largest = np.abs(expected).max(axis=1, keepdims=True, initial=1, where=np.isfinite(expected))
    return np.allclose(actual / largest, expected / largest, 0, _TOLERANCE, equal_nan=True)


@dataclass(frozen=True)
class _Trial:
    """An input, and what the framework and the compiled model give for it."""

    x: Array
    expected: list[Array]
    actual: list[Array]


class Check:
    """The comparison of one model with its translation, which `binding` runs exactly."""

    def __init__(self, original: Original, translation: Translation, binding: Binding) -> None:
        self._original = original
        self._translation = translation
        self._binding = binding
        self._batch_axes = [output.axes.index("batch") for output in binding.outputs]
        self._example = to_numpy(original.example)

    def run(self) -> Lengths:
        """Raises an Error for any difference but a tie, or a length that the model ignores."""
        example = self._trial(self._example, self._original.evaluate(self._example))
        if account := self._account_of(example):
            raise self._error("the example", example, account)

        only = None
        for trial in self._drawn_trials():
            if not (account := self._account_of(trial)):
                continue
            cut = self._try(self._original.resize(trial.x, length=self._original.length))
            if cut is None or cut.x.shape == trial.x.shape or self._account_of(cut):
                raise self._error("a drawn input", trial, account)
            if not self._agree(cut.expected, trial.expected):
                note = (
                    f"\n  note: they agree on {self._original.length} steps, as in the example, so "
                    "the model's code seems to depend on the number of steps"
                )
                raise self._error("a longer input", trial, account + note)
            only = self._original.length
        return Lengths(only=only) if only else Lengths(self._shortest_length())

    def _shortest_length(self) -> int:
        """The example shows a reduced output only at its end, and not before a delay has passed."""
        if all("time" in output.axes for output in self._binding.outputs):
            return 1
        for length in range(1, self._original.length or 1):
            trial = self._try(self._draw(self._original.batch, length))
            if trial is None or not self._account_of(trial):
                return length
        return self._original.length or 1

    def _drawn_trials(self) -> list[_Trial]:
        """Varies the batch and the length together, or else each alone, or else neither."""
        batch, length = self._original.batch, self._original.length
        other_batch = 2 if batch == 3 else 3
        longer = None if length is None else 2 * length + 11
        for sizes in (
            {(other_batch, longer)},
            {(other_batch, length), (batch, longer)},
            {(batch, length)},
        ):
            trials = [self._try(self._draw(*size)) for size in sorted(sizes)]
            if any(trials):
                return [trial for trial in trials if trial]
        return []

    def _draw(self, batch: int, length: int | None) -> Array:
        shape = self._original.resize(self._example, batch, length).shape
        return draw_like(self._example, shape, self._binding.model.library.input.kind)

    def _try(self, x: Array) -> _Trial | None:
        """Gives None if the model does not take an input of this shape."""
        expected = self._original.try_evaluate(x)
        if expected is None:
            return None
        trial = self._trial(x, expected)
        # A model with a batch size in its code may fold another batch to that size, and not fail.
        batch = x.shape[self._original.layout.batch_axis]
        if batch != self._original.batch and any(
            values.shape[axis : axis + 1] != (batch,)
            for values, axis in zip(trial.expected, self._batch_axes, strict=True)
        ):
            return None
        return trial

    def _trial(self, x: Array, expected: list[Array]) -> _Trial:
        output = self._binding.run(self._binding.arrange(x))
        actual = [part.from_program(output) for part in self._binding.outputs]
        # A model that calls squeeze() drops the axis of a single sample.
        expected = [
            theirs.reshape(ours.shape) if theirs.squeeze().shape == ours.squeeze().shape else theirs
            for ours, theirs in zip(actual, expected, strict=True)
        ]
        return _Trial(x, expected, actual)

    def _agree(self, actual: list[Array], expected: list[Array]) -> bool:
        return all(map(agree, actual, expected, self._batch_axes))

    def _account_of(self, trial: _Trial) -> str | None:
        """Describes the difference in a trial, or gives None if there is none but for ties."""
        if self._agree(trial.actual, trial.expected):
            return None
        for ours, theirs in zip(trial.actual, trial.expected, strict=True):
            if ours.shape != theirs.shape:
                return f"a result has shape {list(ours.shape)}, not {list(theirs.shape)}"
        if not any(values.any() for values in trial.expected):
            return "the framework gives only zeros, and the compiled model does not"
        return self._compare(trial)

    @cached_property
    def _program(self) -> Path:
        program = self._translation.text.with_name("program")
        self._translation.compile(program, {"gpu": "none"})
        return program

    def _compare(self, trial: _Trial) -> str | None:
        """Asks the program's `compare` command, which can tell a tie by experiment."""
        folder = self._program.parent
        np.save(folder / "input.npy", np.ascontiguousarray(self._binding.arrange(trial.x)))
        expected: dict[str, Any] = {
            output.name: np.ascontiguousarray(output.to_program(values), np.float32)
            for output, values in zip(self._binding.outputs, trial.expected, strict=True)
        }
        np.savez(folder / "expected.npz", **expected)
        command: list[str | Path] = ["compare", folder / "input.npy", folder / "expected.npz"]
        command += ["--allow-ties", f"--atol={_TOLERANCE}"]

        verdict = run_program(self._program, *command, "--json")
        if verdict.returncode == 0:
            return None
        # compare fails a tie that changes a class, but the translation is right all the same.
        cause = json.loads(verdict.stdout)["cause"] if verdict.returncode == 1 else None
        if cause and cause["kind"] in ("tie", "rounding"):
            return None
        account = run_program(self._program, *command)
        return without_folder(account.stdout + account.stderr, folder) or "compare has failed"

    @staticmethod
    def _error(subject: str, trial: _Trial, account: str) -> Error:
        return Error(
            f"the compiled model differs from the framework on {subject}, of shape "
            f"{list(trial.x.shape)}: {account}"
        )
