"""However a program is run, it gives the bytes of `snncc reference --exact`."""

import functools

import numpy as np
import pytest
from cases import SHD_MODEL, Case
from programs import assert_same_bytes, infer, reference, runnable_isas

# Between them: spikes, counts and reals as input, with loops and without.
NETWORKS = ["shd.mlir", "rockpool_cuba", "snntorch_recurrent"]


@functools.cache
def describe(name):
    """The model with its options, eleven samples, and what they must give."""
    case = Case("spyx_shd" if name == "shd.mlir" else name)
    model, *options = [SHD_MODEL] if name == "shd.mlir" else [case.model, *case.options()]
    samples = np.load(case.input)
    inputs = np.concatenate([samples[:8], samples[:3, ::-1]])
    return [model, *options], inputs, reference(model, inputs, "--exact", *options)


@pytest.fixture(params=NETWORKS)
def network(request, compiled):
    arguments, inputs, expected = describe(request.param)
    return compiled(*arguments), inputs, expected


@pytest.mark.parametrize(
    "options",
    [
        "--threads 1",
        "--threads 3",
        "--threads 16",
        "--batch 1",
        "--batch 4",
        "--batch 256",
        "--chunk 1",
        "--chunk 37",
        "--chunk 1000",
        "--threads 2 --batch 5 --chunk 63",
    ],
)
def test_any_division_of_the_work(network, options):
    program, inputs, expected = network
    assert_same_bytes(infer(program, inputs, *options.split()), expected)


def test_every_isa(network):
    program, inputs, expected = network
    isas = runnable_isas(program)
    assert isas
    for isa in isas:
        assert_same_bytes(infer(program, inputs, "--isa", isa), expected)


def test_any_order_of_samples(network):
    program, inputs, expected = network
    order = np.random.default_rng(0).permutation(len(inputs))
    assert_same_bytes(infer(program, inputs[order]), expected[order])


@pytest.mark.parametrize("options", ["", "--batch 4 --chunk 37"])
def test_time_first(network, options):
    program, inputs, expected = network
    time_first = np.ascontiguousarray(inputs.swapaxes(0, 1))
    output = infer(program, time_first, "--layout", "tbf", *options.split())
    assert_same_bytes(output.swapaxes(0, 1), expected)


def test_reference_takes_time_first():
    _, inputs, expected = describe("shd.mlir")
    output = reference(SHD_MODEL, inputs.swapaxes(0, 1), "--exact", "--layout", "tbf")
    assert_same_bytes(output.swapaxes(0, 1), expected)


def test_packed_input_in_chunks_that_split_a_byte(shd):
    _, inputs, expected = describe("shd.mlir")
    packed = np.packbits(inputs, axis=1)
    assert_same_bytes(infer(shd, packed, "--packed", "time", "--chunk", 13), expected)


@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", ">f8"])
def test_any_type_of_input(shd, dtype):
    _, inputs, expected = describe("shd.mlir")
    assert_same_bytes(infer(shd, inputs.astype(dtype)), expected)
