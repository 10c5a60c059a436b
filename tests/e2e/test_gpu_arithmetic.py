"""A GPU keeps to the exact arithmetic at the edges of its number formats."""

import numpy as np
import pytest
from equations import exact_product
from gpu import infer_on_gpu, simulated
from gpu_code import output_everywhere
from handwritten import MODELS, compile_beside, random_spikes, write_linear, write_model
from numpy.testing import assert_array_equal
from programs import assert_same_bytes, infer, refusal


def test_each_input_reaches_its_own_row(tmp_path):
    weights = np.arange(150 * 37).reshape(150, 37) * 1499
    output = output_everywhere(write_linear(tmp_path, "spikes", weights), np.eye(150)[None])
    assert_array_equal(output[0], weights)


def test_a_fourth_limb(tmp_path):
    weights = np.random.default_rng(0).uniform(-1, 1, (9, 7))
    weights[4, 3] = -1000
    spikes = random_spikes((4, 20, 9), rate=0.4)
    output = output_everywhere(write_linear(tmp_path, "spikes", weights), spikes)
    assert_same_bytes(output, exact_product(spikes, weights, limbs=4))
    assert not np.array_equal(output, exact_product(spikes, weights, limbs=3))


@pytest.mark.parametrize(("kind", "inputs", "limbs"), [("spikes", 400, 3), ("counts", 37, 4)])
def test_sums_beyond_an_int32(kind, inputs, limbs, tmp_path):
    rng = np.random.default_rng(0)
    weights = rng.uniform(0.8, 0.99, (inputs, 7)) * [1, -1, 1, -1, 1, -1, 1]
    if limbs == 4:
        weights[1:, 0] /= 1000
    rates = np.linspace(0, 1, 30)[:, None] ** 4  # Some steps fit, and others do not.
    counts = rng.binomial(1 if kind == "spikes" else 255, rates, (2, 30, inputs))
    assert np.abs(counts @ weights).max() * 2**23 > 2**31
    output = output_everywhere(write_linear(tmp_path, kind, weights), counts)
    assert_same_bytes(output, exact_product(counts, weights, limbs))


def test_so_many_inputs_that_one_limb_overflows_an_int32(tmp_path):
    weights = np.tile([8355711, -8355711], (67_000, 1))  # Each limb is 127 or -127.
    counts = np.full((1, 2, len(weights)), 255)
    counts[0, 1] = np.random.default_rng(0).integers(0, 256, len(weights))
    assert 127 * counts[0, 0].sum() > 2**31
    model = write_linear(tmp_path, "counts", weights)
    output = output_everywhere(model, counts, sms=[61, 86], schedules=["general"])
    assert_same_bytes(output, (counts @ weights).astype(np.float32))


def test_added_counts_above_255_are_weighed_in_full(tmp_path):
    rng = np.random.default_rng(0)
    body = """
        %sum = snn.add %x : <37 x counts>, %before : <37 x counts>, %x : <37 x counts>
        %y = snn.linear %sum, %w bias(%b) : <37 x counts> -> <7 x f32>"""
    w, b = rng.uniform(0.5, 1, (37, 7)), rng.random(7, np.float32)
    model = write_model(tmp_path, "37 x counts", "7 x f32", body, carries_input=True, w=w, b=b)
    x = rng.choice([0, 1, 255], (4, 20, 37))
    expected = exact_product(2 * x[:, 1:] + x[:, :-1], w, limbs=3) + b
    assert_same_bytes(output_everywhere(model, x)[:, 1:], expected)


def test_added_counts_above_255_are_carried_and_given_out_in_full(tmp_path):
    frame = "<37 x counts>"
    body = f"""
        %sum = snn.add %x : {frame}, %x : {frame}
        %y = snn.add %sum : {frame}, %before : {frame}"""
    model = write_model(tmp_path, frame[1:-1], frame[1:-1], body, carried=("%sum", frame))
    x = np.random.default_rng(0).choice([0, 1, 128, 255], (4, 20, 37))
    assert_array_equal(output_everywhere(model, x, sms=[86])[:, 1:], 2 * (x[:, 1:] + x[:, :-1]))


def test_tiny_and_huge_weights(tmp_path):
    rng = np.random.default_rng(0)
    magnitudes = [0, 1e-44, 1e-38, 1e-36, 1e-32, 1e-20, 1, 1e20, 1e37, 3e38]
    weights = rng.uniform(0.5, 1, (7, 10)) * rng.choice([-1, 1], (7, 10)) * magnitudes
    model = write_linear(tmp_path, "counts", weights)
    assert np.isinf(output_everywhere(model, rng.poisson(1, (2, 40, 7)), sms=[86])).any()


def test_nan_and_infinite_inputs(tmp_path):
    body = """
        %i = snn.linear %x, %w : <3 x f32> -> <7 x f32>
        %s = snn.lif "floored" %i decay(0.5) threshold(1.0) v_min(-1.0) reset(subtract, guarded)
            : <7 x f32> -> <7 x spikes>
        %y = snn.add %i : <7 x f32>, %s : <7 x spikes>"""
    rng = np.random.default_rng(0)
    model = write_model(tmp_path, "3 x f32", "7 x f32", body, w=rng.integers(-1, 3, (3, 7)))
    odd_nan = np.uint32(0xFFC12345).view(np.float32)
    values = np.array([0, -0.0, 1, 1e-42, 0.5, -2, 3e38, np.inf, -np.inf, odd_nan], np.float32)
    output = output_everywhere(model, rng.choice(values, (4, 40, 3)), sms=[53, 86])
    assert np.isinf(output).any()
    assert set(output[np.isnan(output)].view(np.uint32)) == {0x7FC00000}


def test_state_decays_to_zero_and_not_into_denormals(tmp_path):
    body = '%y = snn.li "fading" %x decay(%beta) : <3 x f32> -> <3 x f32>'
    model = write_model(tmp_path, "3 x f32", "3 x f32", body, beta=[0.5, 0.5, 2.0**-40])
    x = np.zeros((1, 120, 3))
    x[0, 0] = [1, -1, 2.0**-100]
    output = output_everywhere(model, x, sms=[53, 86])
    assert_array_equal(np.count_nonzero(output[0], axis=0), [102, 102, 2])


@pytest.mark.parametrize("schedule", ["fused", "general"])
def test_readouts_of_awkward_values(schedule, compiled):
    columns = [
        [2**24, 1, 1],  # Lost in an f32 sum.
        [1e30, -1e30, 1],  # Lost in another order.
        [3e38, 3e38, 3e38],  # The sum overflows an f32, and the mean does not.
        [-3, -1, -2],
        [-0.0, -0.0, -0.0],
        [1, np.nan, 2],
        [np.inf, -np.inf, 0],
    ]
    inputs = np.array(columns, np.float32).T[None]
    program = compiled(MODELS / "pass_through.mlir", "--gpu", "sm_86", "--schedule", schedule)
    for readout in ("steps", "sum", "mean", "max", "last"):
        expected = infer(program, inputs, "--readout", readout)
        for chunk in (1, 3):
            output = infer_on_gpu(program, inputs, "--readout", readout, "--chunk", chunk)
            assert_same_bytes(output, expected)


@pytest.mark.parametrize("schedule", ["fused", "general"])
def test_a_neuron_that_fires_over_255_times_is_the_same_error(schedule, tmp_path):
    body = """%y = snn.if "eager" %x threshold(1.0) fire(multi) reset(zero, immediate)
        : <7 x f32> -> <7 x counts>"""
    model = write_model(tmp_path, "7 x f32", "7 x counts", body)
    program = compile_beside(model, "--schedule", schedule, gpus="sm_86")
    x = np.zeros((11, 9, 7))
    x[2, 5, 6] = 255
    assert_array_equal(infer_on_gpu(program, x), x)

    inputs, output = tmp_path / "x.npy", tmp_path / "y.npy"
    command = [program, "run", inputs, "-o", output, "--device"]
    for count in (256, 1e30, np.inf):
        x[2, 5, 6] = x[9, 1, 0] = count  # The lowest sample is named, and not the earliest step.
        np.save(inputs, x)
        on_gpu = refusal(*command, "cuda", naming=["eager", "sample 2"], env=simulated())
        assert on_gpu == refusal(*command, "cpu")
        assert not output.exists()


@pytest.mark.parametrize("op", ["minimumf", "maximumf"])
@pytest.mark.parametrize("zero", ["0.0", "-0.0"])
def test_minimum_and_maximum_against_a_zero_keep_their_sign(op, zero, tmp_path):
    body = f"""%y = snn.cell "c" (%a = %x : <4 x f32>) -> <4 x f32> {{
        %zero = arith.constant {zero} : f32
        %picked = arith.{op} %a, %zero : f32
        snn.next %picked : f32
    }}"""
    model = write_model(tmp_path, "4 x f32", "4 x f32", body)
    inputs = np.array([[[0.0, -0.0, np.nan, 0.0]]], np.float32)
    output = output_everywhere(model, inputs, sms=[86])
    assert_same_bytes(output, np.full_like(inputs, float(zero)))
