"""The models of tests/python/models, compiled in Python and exported, against their frameworks."""

import functools
import importlib
from pathlib import Path

import numpy as np
import programs
import pytest
import snncc
from gpu import simulated

MODELS = Path(__file__).with_name("models")
NAMES = sorted(path.stem for path in MODELS.glob("*.py") if path.stem != "support")

each_model = pytest.mark.parametrize("name", NAMES)


@functools.cache
def case_of(name):
    return importlib.import_module(name).case()


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def batch_first(array, case):
    """Each of these models puts time first in a result, or else the batch."""
    time_axis = case.options.get("time_axis", 1)
    return array.swapaxes(0, 1) if time_axis != 1 and array.ndim > 2 else array


def assert_passes(results, case):
    """Applies the rule of support.py to results that have the batch first."""
    for ours, theirs in zip(results, as_tuple(case.expected), strict=True):
        theirs = batch_first(theirs, case)
        assert ours.shape == theirs.shape
        is_whole = np.array_equal(theirs, theirs.round())
        for actual, expected in zip(ours, theirs, strict=True):
            tolerance = 0 if is_whole else 1e-4 * max(1, np.abs(expected).max())
            np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def run_program(program, inputs, several, device, env):
    path = program.with_name("output.npz" if several else "output.npy")
    programs.run(program, "run", inputs, "-o", path, "--device", device, env=env)
    if not several:
        return [np.load(path)]
    with np.load(path) as archive:
        return [archive[f"output{index}"] for index in range(len(archive))]


@each_model
def test_compile(name):
    case = case_of(name)
    results = snncc.compile(case.model, case.example, **case.options)(case.input)
    assert isinstance(results, tuple) == isinstance(case.expected, tuple)
    assert_passes([batch_first(result, case) for result in as_tuple(results)], case)


@each_model
def test_export(name, tmp_path):
    case, text, program = case_of(name), tmp_path / "net.mlir", tmp_path / "net"
    snncc.export(case.model, case.example, text, **case.options)
    assert {path.name for path in tmp_path.iterdir()} == {"net.mlir", "net.safetensors"}
    assert len(text.read_text().splitlines()) <= 250
    assert text.read_text().count("snn.scan") == 1

    time_axis, inputs = case.options.get("time_axis", 1), tmp_path / "input.npy"
    if time_axis is None:
        np.save(inputs, case.input[:, None].repeat(case.options["steps"], axis=1))
    else:
        np.save(inputs, np.ascontiguousarray(np.moveaxis(case.input, time_axis, 1)))
    programs.snncc(text, "--gpu", "sm_86", "-o", program)
    several = isinstance(case.expected, tuple)
    on_cpu = run_program(program, inputs, several, "cpu", env={})
    assert_passes(on_cpu, case)
    on_gpu = run_program(program, inputs, several, "cuda", env=simulated())
    for actual, expected in zip(on_gpu, on_cpu, strict=True):
        programs.assert_same_bytes(actual, expected)
