"""The exact arithmetic, at the edges of its number formats, on CPUs and GPUs."""

from functools import partial

import numpy as np
import pytest
from equations import exact_product
from everywhere import exact_in_each_schedule, exact_on_cpus
from gpu import infer_on_gpu, simulated
from handwritten import compile_beside, random_spikes, write_linear, write_model
from numpy.testing import assert_allclose, assert_array_equal
from programs import assert_same_bytes, reference, refusal


def check_product(folder, kind, weights, counts, limbs, exact=exact_on_cpus):
    output = exact(write_linear(folder, kind, weights), counts)
    assert_same_bytes(output, exact_product(counts, weights, limbs))
    return output


def test_ten_tenths_do_not_pass_one(tmp_path):
    """In f32 they would: exact means reproducible, and not equal to f32."""
    weights = np.full((10, 1), 0.1, np.float32)
    assert weights.cumsum()[-1] > 1
    assert check_product(tmp_path, "spikes", weights, np.ones((1, 1, 10)), limbs=3) <= 1


@pytest.mark.parametrize(
    ("inputs", "factor", "exact"), [(301, 1, exact_on_cpus), (150, 1499, exact_in_each_schedule)]
)
def test_each_input_reaches_its_own_row(inputs, factor, exact, tmp_path):
    weights = np.arange(inputs * 37).reshape(inputs, 37) * factor
    output = check_product(tmp_path, "spikes", weights, np.eye(inputs)[None], 3, exact)
    assert_array_equal(output[0], weights)


def test_scales_are_the_largest_that_fit_and_ties_round_to_even(tmp_path):
    limit = 8355711
    column = [2**20 + 0.5, 2**20 + 1.5, -(2**20) - 0.5, 2**20 + 1]
    weights = np.array([[limit, *column], [limit + 1, *column]]).T
    output = check_product(tmp_path, "spikes", weights, np.eye(5)[None], limbs=3)
    assert_array_equal(output[0, 1:].T - 2**20, [[0, 2, -(2**21), 1], [0, 2, -(2**21), 0]])


@pytest.mark.parametrize(("outlier", "limbs"), [(384.0, 3), (384.0001, 4), (-1000.0, 4)])
def test_an_outlier_gives_its_layer_a_fourth_limb(outlier, limbs, tmp_path):
    weights = np.random.default_rng(0).uniform(0.01, 1, (9, 7))
    weights[:, 3] = [0, 0, 0, 0.3, -0.7, 1, -2, 3, outlier]  # The median without zeros is 1.5.
    spikes = random_spikes((3, 40, 9), rate=0.4)
    output = check_product(tmp_path, "spikes", weights, spikes, limbs, exact_in_each_schedule)
    assert not np.array_equal(output, exact_product(spikes, weights, 7 - limbs))


@pytest.mark.parametrize(
    ("kind", "inputs", "outputs", "limbs", "exact"),
    [
        ("spikes", 1030, 37, 3, exact_on_cpus),
        ("counts", 301, 37, 3, exact_on_cpus),
        ("counts", 37, 37, 4, exact_on_cpus),
        ("spikes", 400, 7, 3, exact_in_each_schedule),
        ("counts", 37, 7, 4, exact_in_each_schedule),
    ],
)
def test_sums_beyond_an_int32(kind, inputs, outputs, limbs, exact, tmp_path):
    rng = np.random.default_rng(0)
    weights = rng.uniform(0.8, 0.99, (inputs, outputs)) * (-1) ** np.arange(outputs)
    if limbs == 4:
        weights[1:, 0] /= 1000
    # From silence to saturation, so that some steps fit and others do not.
    largest = 1 if kind == "spikes" else 255
    rates = np.linspace(0, 1, 60)[:, None] ** 4
    counts = rng.binomial(largest, rates, (2, 60, inputs))
    assert np.abs(counts @ weights).max() * 2**23 > 2**31
    check_product(tmp_path, kind, weights, counts, limbs, exact)


def test_so_many_inputs_that_one_limb_overflows_an_int32(tmp_path):
    weights = np.tile([8355711, -8355711], (67_000, 1))  # Each limb is 127 or -127.
    counts = np.full((1, 2, len(weights)), 255)
    counts[0, 1] = np.random.default_rng(0).integers(0, 256, len(weights))
    assert 127 * counts[0, 0].sum() > 2**31
    model = write_linear(tmp_path, "counts", weights)
    output = exact_in_each_schedule(model, counts, sms=[61, 86], schedules=["general"])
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
    assert_same_bytes(exact_in_each_schedule(model, x)[:, 1:], expected)


def test_added_counts_above_255_are_carried_and_given_out_in_full(tmp_path):
    frame = "<37 x counts>"
    body = f"""
        %sum = snn.add %x : {frame}, %x : {frame}
        %y = snn.add %sum : {frame}, %before : {frame}"""
    model = write_model(tmp_path, frame[1:-1], frame[1:-1], body, carried=("%sum", frame))
    x = np.random.default_rng(0).choice([0, 1, 128, 255], (4, 20, 37))
    assert_array_equal(
        exact_in_each_schedule(model, x, sms=[86])[:, 1:], 2 * (x[:, 1:] + x[:, :-1])
    )


def test_tiny_and_huge_weights(tmp_path):
    rng = np.random.default_rng(0)
    magnitudes = [0, 1e-44, 1e-38, 1e-36, 1e-32, 1e-20, 1, 1e20, 1e37, 3e38]
    weights = rng.uniform(0.5, 1, (7, 10)) * rng.choice([-1, 1], (7, 10)) * magnitudes
    exact = partial(exact_in_each_schedule, sms=[86])
    output = check_product(tmp_path, "counts", weights, rng.poisson(1, (2, 40, 7)), 3, exact)
    assert np.isinf(output[..., -1]).any()


def test_reals_are_weighed_in_the_order_of_the_inputs(tmp_path):
    rng = np.random.default_rng(0)
    w, b = rng.standard_normal((37, 7), np.float32), rng.standard_normal(7, np.float32)
    body = "%y = snn.linear %x, %w bias(%b) : <37 x f32> -> <7 x f32>"
    model = write_model(tmp_path, "37 x f32", "7 x f32", body, w=w, b=b)
    x = rng.standard_normal((3, 20, 37), np.float32)
    assert_same_bytes(exact_on_cpus(model, x), (x[..., None] * w).cumsum(axis=2)[:, :, -1] + b)
    assert_allclose(reference(model, x), x.astype(np.float64) @ w + b, rtol=1e-7)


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
    output = exact_in_each_schedule(model, rng.choice(values, (3, 60, 3)), sms=[53, 86])
    assert np.isinf(output).any()
    assert np.isfinite(output[:, -10:]).any()
    assert set(output[np.isnan(output)].view(np.uint32)) == {0x7FC00000}


def test_state_decays_to_zero_and_not_into_denormals(tmp_path):
    body = '%y = snn.li "fading" %x decay(%beta) : <3 x f32> -> <3 x f32>'
    model = write_model(tmp_path, "3 x f32", "3 x f32", body, beta=[0.5, 0.5, 2.0**-40])
    x = np.zeros((1, 120, 3))
    x[0, 0] = [1, -1, 2.0**-100]
    # The first value below 2^-100 is still given out, even a denormal one, but it is not kept.
    expected = np.zeros((120, 3), np.float32)
    expected[:102, :2] = 0.5 ** np.arange(102)[:, None] * [1, -1]
    expected[:2, 2] = [2.0**-100, 2.0**-140]
    assert_same_bytes(exact_in_each_schedule(model, x, sms=[53, 86])[0], expected)


def test_currents_decay_to_zero(tmp_path):
    body = """%y = snn.cuba_li "fading" %x current_decay(0.5) decay(0.0) gain(1.0e20)
        : <1 x spikes> -> <1 x f32>"""
    output = exact_on_cpus(write_model(tmp_path, "1 x spikes", "1 x f32", body), np.eye(120, 1))
    assert_array_equal(np.flatnonzero(output), range(102))


@pytest.mark.parametrize("schedule", ["fused", "general"])
def test_a_neuron_that_fires_over_255_times_is_the_same_error_on_a_gpu(schedule, tmp_path):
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
