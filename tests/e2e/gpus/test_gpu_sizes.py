"""Networks of any size, over any number of steps, give the same bytes on a GPU."""

import pytest
from everywhere import exact_in_each_schedule
from gpu import trace_on_gpu
from gpu_code import SIMULATED, integer_multiplications, multiplications
from gpu_networks import write_network
from handwritten import compile_beside, random_spikes
from programs import assert_same_bytes, infer


def test_more_steps_than_one_launch_takes(tmp_path):
    model = write_network(tmp_path, 3, 5, 2)
    assert exact_in_each_schedule(model, random_spikes((2, 4100, 3)), sms=[86])[:, -20:].any()


@pytest.mark.parametrize("recurrent", [False, True], ids=["forward", "recurrent"])
def test_37_neurons_301_inputs_and_11_samples(recurrent, tmp_path):
    model = write_network(tmp_path, 301, 37, 7, recurrent=recurrent)
    inputs = random_spikes((11, 19, 301))
    assert exact_in_each_schedule(model, inputs, sms=SIMULATED, schedules=["auto", "general"]).any()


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
    assert exact_in_each_schedule(model, x, sms=[61, 75, 87], schedules=[schedule, "general"]).any()


@pytest.mark.parametrize("sm", SIMULATED)
def test_a_recurrent_layer_of_1024_on_700_inputs(sm, tmp_path):
    model = write_network(tmp_path, 700, 1024, 20, recurrent=True)
    program, inputs = compile_beside(model, gpus=f"sm_{sm}"), random_spikes((3, 8, 700))
    expected = infer(program, inputs)
    assert expected[:, 3].all()  # So spikes go round the loop, also from one chunk to the next.
    output, trace = trace_on_gpu(program, inputs, "--chunk", 5, sm=sm)
    assert_same_bytes(output, expected)
    assert multiplications(trace) == integer_multiplications(sm)
