"""A saved state is the same bytes on every device and build, and each goes on from it alike."""

import json

import numpy as np
import pytest
from aarch64 import emulated, needs_qemu
from gpu import simulated
from handwritten import compile_beside, copy_model, random_spikes, write_model
from programs import refusal, run, runnable_isas, snncc

STEPS, CUT = 40, 23  # The cut lies inside a window, and inside a turn of every ring.


def stream(program, steps, *options):
    """The lines that it writes."""
    rows = "".join(",".join(map(str, step.ravel())) + "\n" for step in steps)
    command = program if isinstance(program, list) else [program]
    result = run(*command, "stream", "--window", 10, *options, input=rows, env=simulated(sm=86))
    return [json.loads(line) for line in result.stdout.splitlines()]


def loops(folder, rng):
    """Carried spikes and counts, and several variables."""
    shapes = {"w_in": (7, 37), "w_self": (37, 37), "w_up": (37, 70), "w_down": (70, 37)}
    shapes |= {"b_down": 37, "w_out": (70, 5), "w_skip": (7, 5)}
    params = {name: rng.normal(0.02, 0.2, shape) for name, shape in shapes.items()}
    return copy_model("loops", folder, **params), rng.integers(0, 4, (STEPS, 7)), "upper.v,lower"


def images(folder, rng):
    """A delay line of spikes in a loop, stored channels last."""
    params = {"w_in": rng.normal(0.2, 0.4, (3, 2, 3, 3)), "w_back": rng.normal(0, 0.4, (3,) * 4)}
    model = copy_model("conv_loop", folder, steps=rng.integers(0, 8, (3, 5, 6)), **params)
    return model, random_spikes((STEPS, 60)), "sheet.v"


def sums(folder, rng):
    """Counts above 255, carried and delayed, and a delay line of reals."""
    body = """%twice = snn.add %x : <5 x counts>, %x : <5 x counts>
        %i = snn.delayed_linear %before, %w by %lags up_to 4 : <5 x counts> -> <3 x f32>
        %v = snn.li "v" %i decay(0.5) : <3 x f32> -> <3 x f32>
        %y = snn.delay %v by %late up_to 6 : <3 x f32>"""
    params = {"w": rng.normal(size=(5, 3)), "lags": rng.integers(0, 5, (5, 3)), "late": [6, 0, 3]}
    carried = ("%twice", "<5 x counts>")
    model = write_model(folder, "5 x counts", "3 x f32", body, carried=carried, **params)
    return model, rng.integers(0, 256, (STEPS, 5)), "v.v"


@pytest.mark.parametrize(
    ("network", "schedule"), [(loops, "fused"), (images, "general"), (sums, "general")]
)
def test_a_state_moves_between_devices_and_builds(tmp_path, network, schedule):
    model, steps, probes = network(tmp_path, np.random.default_rng(0))
    plain = compile_beside(model, "--schedule", schedule, gpus="sm_86")
    probed = tmp_path / "probed"
    snncc(model, "-o", probed, "--gpu", "sm_86", "--schedule", "general", "--probe", probes)
    places = [(plain, "--isa", isa) for isa in runnable_isas(plain)]
    places += [
        (plain, "--device", "cuda"),
        (probed, "--device", "cuda"),
        (probed, "--device", "cpu"),
    ]

    middle, end, state = tmp_path / "middle", tmp_path / "end", tmp_path / "state"
    whole = stream(plain, steps, "--save-state", end)
    head = stream(plain, steps[:CUT], "--save-state", middle)
    assert whole[-1]["readout"] != stream(plain, steps[-10:])[-1]["readout"], "state matters"
    for program, *place in places:
        stream(program, steps[:CUT], *place, "--save-state", state)
        assert state.read_bytes() == middle.read_bytes(), place
        tail = stream(program, steps[CUT:], *place, "--load-state", middle, "--save-state", state)
        assert head + tail == whole, place
        assert state.read_bytes() == end.read_bytes(), place


@needs_qemu
@pytest.mark.parametrize("network", [loops, images, sums])
def test_a_state_moves_to_aarch64(tmp_path, network):
    model, steps, _ = network(tmp_path, np.random.default_rng(0))
    host, state, end = compile_beside(model), tmp_path / "state", tmp_path / "end"
    snncc(model, "-o", tmp_path / "neon", "--target", "aarch64", "--gpu", "none")
    head = stream(host, steps[:CUT], "--save-state", state)
    neon = emulated(tmp_path / "neon")
    tail = stream(neon, steps[CUT:], "--load-state", state, "--save-state", state)
    assert head + tail == stream(host, steps, "--save-state", end)
    assert state.read_bytes() == end.read_bytes()


def test_the_values_lie_in_the_order_of_the_source(tmp_path):
    """States that users have saved hold this order, so it can never change."""
    body = """%late = snn.delay %x by %lags up_to 2 : <2 x counts>
        %a = snn.li "z" %before decay(0.5) : <2 x f32> -> <2 x f32>
        %b = snn.cuba_li "a" %late current_decay(0.0) decay(1.0) : <2 x counts> -> <2 x f32>
        %y = snn.add %a : <2 x f32>, %b : <2 x f32>"""
    carried = ("%b", "<2 x f32>")
    model = write_model(tmp_path, "2 x counts", "2 x f32", body, carried=carried, lags=[0, 1])
    steps = np.array([[1, 2], [4, 8], [16, 32]])
    stream(compile_beside(model), steps, "--save-state", tmp_path / "state")
    z_v, a_i, a_v, before, line = [5.5, 2], [16, 8], [21, 10], [21, 10], [16, 32, 4, 8]
    values = np.array(z_v + a_i + a_v + before + line, "<f4").tobytes()
    assert (tmp_path / "state").read_bytes()[64 + 16 + 2 * 8 : -4] == values


def test_another_model_refuses_a_state(tmp_path, shd):
    model, steps, _ = sums(tmp_path, np.random.default_rng(0))
    stream(compile_beside(model), steps, "--save-state", tmp_path / "state")
    options = ["--load-state", tmp_path / "state"]
    refusal(shd, "stream", *options, input="", naming=["belongs to another model"])
