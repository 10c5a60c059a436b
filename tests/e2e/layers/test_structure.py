"""Hand-written models of every shape compile to the reference's bytes, on CPUs and GPUs."""

import numpy as np
import pytest
from equations import simulate
from everywhere import exact_in_each_schedule, exact_on_cpus
from handwritten import copy_model, delayed, random_spikes, write_model
from numpy.testing import assert_allclose, assert_array_equal
from programs import infer, reference

STEPS = 150  # Not a power of two, and enough for several blocks.


def test_carried_input_and_carried_carry(tmp_path):
    weights = np.random.default_rng(0).integers(-40_000, 40_000, (7, 7))
    x = random_spikes((3, STEPS, 7))
    expected = (x + delayed(x) + delayed(x, 2)) @ weights
    for step in range(2, STEPS):
        expected[:, step] += expected[:, step - 2]
    model = copy_model("carries", tmp_path, w=weights)
    assert_array_equal(exact_in_each_schedule(model, x), expected)


def test_several_scans(tmp_path):
    x = random_spikes((3, STEPS, 7))
    expected = delayed(x, 2) + x.cumsum(axis=1) + x
    assert_array_equal(exact_in_each_schedule(copy_model("scans", tmp_path), x), expected)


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
    assert exact_in_each_schedule(model, inputs, schedules=["general"])[..., 0].any()
    exact_in_each_schedule(model, inputs, sms=[80, 87], schedules=["fused"])


def test_model_without_a_scan(tmp_path):
    model = tmp_path / "wire.mlir"
    model.write_text("""
        snn.model @wire(%in: !snn.seq<7 x counts>) -> !snn.seq<7 x counts> {
          snn.return %in : <7 x counts>
        }""")
    x = np.random.default_rng(0).integers(0, 256, (3, STEPS, 7))
    np.testing.assert_array_equal(exact_in_each_schedule(model, x, sms=[86]), x)


def test_counts_add_up_beyond_a_byte(tmp_path):
    body = """
        %s = snn.if "any" %x threshold(0.5) reset(zero, immediate) : <37 x counts> -> <37 x spikes>
        %y = snn.add %x : <37 x counts>, %s : <37 x spikes>, %x : <37 x counts>"""
    x = np.random.default_rng(0).choice([0, 1, 128, 255], (2, STEPS, 37))
    output = exact_on_cpus(write_model(tmp_path, "37 x counts", "37 x counts", body), x)
    assert_array_equal(output, 2 * x + (x > 0))


def test_reals_add_from_left_to_right(tmp_path):
    body = """
        %big = snn.li "big" %x decay(0.0) gain(1.0e8) : <7 x spikes> -> <7 x f32>
        %minus = snn.li "minus" %x decay(0.0) gain(-1.0e8) : <7 x spikes> -> <7 x f32>
        %y = snn.add %x : <7 x spikes>, %big : <7 x f32>, %minus : <7 x f32>, %x : <7 x spikes>"""
    model = write_model(tmp_path, "7 x spikes", "7 x f32", body)
    x = random_spikes((2, 20, 7))
    assert_array_equal(exact_on_cpus(model, x), x)  # The first term is lost in the second.
    assert_array_equal(reference(model, x), 2 * x)


@pytest.mark.parametrize(
    ("kind", "inputs", "hidden", "outputs"),
    [
        ("spikes", 1, 1, 1),
        ("spikes", 301, 37, 7),
        ("spikes", 1030, 301, 1),
        ("counts", 37, 1030, 301),
        ("f32", 7, 301, 1030),
    ],
)
def test_odd_sizes(kind, inputs, hidden, outputs, tmp_path):
    rng = np.random.default_rng(0)
    body = f"""
        %i = snn.linear %x, %w1 bias(%b) : <{inputs} x {kind}> -> <{hidden} x f32>
        %s = snn.lif "hidden" %i decay(%beta) threshold(1.0) reset(subtract, immediate)
            : <{hidden} x f32> -> <{hidden} x spikes>
        %y = snn.linear %s, %w2 : <{hidden} x spikes> -> <{outputs} x f32>"""
    # In sixty-fourths, so that numpy's sums are exact too.
    w1 = rng.integers(-12, 13, (inputs, hidden)) / 64
    w2 = rng.integers(1, 64, (hidden, outputs)) / 64
    b, beta = rng.integers(20, 40, hidden) / 64, rng.uniform(0.7, 1, hidden)
    model = write_model(
        tmp_path, f"{inputs} x {kind}", f"{outputs} x f32", body, w1=w1, w2=w2, b=b, beta=beta
    )

    x = random_spikes((11, 37, inputs)) * {"spikes": 1, "counts": 3, "f32": -0.75}[kind]
    currents = (x @ w1 + b).astype(np.float32)
    spikes = simulate(currents, decay=beta, threshold=1, reset="subtract", timing="immediate")
    assert 0 < spikes.mean() < 1
    assert_array_equal(exact_on_cpus(model, x), spikes @ w2)


def test_frames_of_several_dimensions(tmp_path):
    rng = np.random.default_rng(0)
    body = """
        %y = snn.lif "pixels" %x decay(%beta) threshold(2.5) reset(zero, immediate)
            : <2x5x7 x counts> -> <2x5x7 x spikes>"""
    beta = rng.random((2, 5, 7))
    model = write_model(tmp_path, "2x5x7 x counts", "2x5x7 x spikes", body, beta=beta)
    x = rng.poisson(1, (3, 40, 2, 5, 7)).astype(np.float32)
    expected = simulate(x, decay=beta, threshold=2.5, reset="zero", timing="immediate")
    assert_array_equal(exact_in_each_schedule(model, x, sms=[86]), expected)


def test_parameter_arithmetic(tmp_path):
    setup = """
        %stored = snn.param "inline" : tensor<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
        %c = snn.transpose %stored : tensor<2x3xf32> -> tensor<3x2xf32>
        %half = arith.constant dense<0.5> : tensor<3x2xf32>
        %0 = math.absf %a : tensor<3x2xf32>
        %1 = math.sqrt %0 : tensor<3x2xf32>
        %2 = arith.negf %1 : tensor<3x2xf32>
        %3 = arith.divf %2, %c : tensor<3x2xf32>
        %4 = math.exp %3 : tensor<3x2xf32>
        %5 = math.log %c : tensor<3x2xf32>
        %6 = math.tanh %a : tensor<3x2xf32>
        %7 = arith.minimumf %6, %half : tensor<3x2xf32>
        %8 = arith.maximumf %5, %half : tensor<3x2xf32>
        %9 = snn.clip %a to [-1.0, 0.25] : tensor<3x2xf32>
        %10 = arith.mulf %7, %8 : tensor<3x2xf32>
        %11 = arith.subf %4, %10 : tensor<3x2xf32>
        %w = arith.addf %11, %9 : tensor<3x2xf32>"""
    a = np.array([[-2.3, 0.1], [0.7, -0.4], [3.1, 0.0]], np.float32)
    body = "%y = snn.linear %x, %w : <3 x f32> -> <2 x f32>"
    model = write_model(tmp_path, "3 x f32", "2 x f32", body, setup, a=a)

    def weights_in(real):
        def rounded(function, x):
            return function(x.astype(np.float64)).astype(real)

        raw, c = a.astype(real), np.arange(1, 7, dtype=real).reshape(2, 3).T
        product = np.minimum(rounded(np.tanh, raw), 0.5) * np.maximum(rounded(np.log, c), 0.5)
        return rounded(np.exp, -np.sqrt(np.abs(raw)) / c) - product + raw.clip(-1, 0.25)

    assert_array_equal(exact_on_cpus(model, np.eye(3))[0], weights_in(np.float32))
    assert_allclose(reference(model, np.eye(3))[0], weights_in(np.float64), rtol=1e-7)


def test_a_frame_may_come_with_a_single_channel_in_front(shd):
    spikes = random_spikes((2, 9, 128))
    assert_array_equal(infer(shd, spikes[:, :, None]), infer(shd, spikes))
