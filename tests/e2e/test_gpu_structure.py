"""Hand-written models of every shape and size give the same bytes on a GPU."""

import numpy as np
import pytest
from gpu import trace_on_gpu
from gpu_code import SIMULATED, integer_multiplications, multiplications, output_everywhere
from gpu_networks import write_network
from handwritten import compile_beside, copy_model, random_spikes, write_model
from programs import assert_same_bytes, infer

STEPS = 70  # More than the longest block of a fused kernel.


def test_carried_input_and_carried_carry(tmp_path):
    model = copy_model("carries", tmp_path, w=np.random.default_rng(0).normal(0, 1, (7, 7)))
    assert output_everywhere(model, random_spikes((4, STEPS, 7))).any()


def test_several_scans(tmp_path):
    assert output_everywhere(copy_model("scans", tmp_path), random_spikes((4, STEPS, 7))).any()


def test_a_cell_that_feeds_itself(tmp_path):
    rng = np.random.default_rng(0)
    model = copy_model("adaptive", tmp_path, decay=rng.random(37), rest=rng.random(37))
    assert output_everywhere(model, rng.normal(0.7, 1, (4, STEPS, 37))).any()


def test_nested_loops_with_a_skip(tmp_path):
    rng = np.random.default_rng(0)
    shapes = {
        "w_in": (7, 37),
        "w_self": (37, 37),
        "w_up": (37, 70),
        "w_down": (70, 37),
        "b_down": (37,),
        "w_out": (70, 5),
        "w_skip": (7, 5),
    }
    params = {name: rng.normal(0, 0.25, shape) for name, shape in shapes.items()}
    params["w_skip"][:, 0] = 0  # So that this output shows whether the loops are active.
    model, inputs = copy_model("loops", tmp_path, **params), rng.poisson(0.7, (9, 20, 7))
    assert output_everywhere(model, inputs, schedules=["general"])[..., 0].any()
    output_everywhere(model, inputs, sms=[80, 87], schedules=["fused"])


def test_model_without_a_scan(tmp_path):
    model = tmp_path / "wire.mlir"
    model.write_text("""
        snn.model @wire(%in: !snn.seq<7 x counts>) -> !snn.seq<7 x counts> {
          snn.return %in : <7 x counts>
        }""")
    x = np.random.default_rng(0).integers(0, 256, (4, STEPS, 7))
    np.testing.assert_array_equal(output_everywhere(model, x, sms=[86]), x)


def test_frames_of_several_dimensions(tmp_path):
    rng = np.random.default_rng(0)
    body = """
        %y = snn.lif "pixels" %x decay(%beta) threshold(2.5) reset(zero, immediate)
            : <2x5x7 x counts> -> <2x5x7 x spikes>"""
    beta = rng.random((2, 5, 7))
    model = write_model(tmp_path, "2x5x7 x counts", "2x5x7 x spikes", body, beta=beta)
    assert output_everywhere(model, rng.poisson(1, (4, 20, 2, 5, 7)), sms=[86]).any()


def test_more_steps_than_one_launch_takes(tmp_path):
    model = write_network(tmp_path, 3, 5, 2)
    assert output_everywhere(model, random_spikes((2, 4100, 3)), sms=[86])[:, -20:].any()


@pytest.mark.parametrize("recurrent", [False, True], ids=["forward", "recurrent"])
def test_37_neurons_301_inputs_and_11_samples(recurrent, tmp_path):
    model = write_network(tmp_path, 301, 37, 7, recurrent=recurrent)
    inputs = random_spikes((11, 19, 301))
    assert output_everywhere(model, inputs, sms=SIMULATED, schedules=["auto", "general"]).any()


@pytest.mark.parametrize(
    ("kind", "sizes", "schedule"),
    [
        ("spikes", (1, 1, 1), "fused"),
        ("counts", (65, 17, 33), "fused"),
        ("f32", (7, 35, 67), "fused"),
        ("counts", (37, 1030, 5), "auto"),
    ],
)
def test_other_odd_sizes(kind, sizes, schedule, tmp_path):
    model = write_network(tmp_path, *sizes, kind=kind)
    x = random_spikes((11, 19, sizes[0])) * {"spikes": 1, "counts": 3, "f32": -0.75}[kind]
    assert output_everywhere(model, x, sms=[61, 75, 87], schedules=[schedule, "general"]).any()


@pytest.mark.parametrize("sm", SIMULATED)
def test_a_recurrent_layer_of_1024_on_700_inputs(sm, tmp_path):
    model = write_network(tmp_path, 700, 1024, 20, recurrent=True)
    program, inputs = compile_beside(model, gpus=f"sm_{sm}"), random_spikes((3, 8, 700))
    expected = infer(program, inputs)
    assert expected[:, 3].all()  # So spikes go round the loop, also from one chunk to the next.
    output, trace = trace_on_gpu(program, inputs, "--chunk", 5, sm=sm)
    assert_same_bytes(output, expected)
    assert multiplications(trace) == integer_multiplications(sm)
