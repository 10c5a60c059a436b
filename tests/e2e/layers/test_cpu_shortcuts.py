"""Stamps, sparse layers, routed gathers and lookup tables change no bit."""

import numpy as np
import pytest
from everywhere import exact_on_cpus
from handwritten import normal, random_spikes, write_model
from programs import snncc


def explained(model):
    return snncc(model, "--explain", "--gpu", "none").stdout


def bursts(shape, most=1):
    """Counts whose rate changes from step to step, between silence and nearly all."""
    rng = np.random.default_rng(1)
    rates = rng.choice([0, 0, 0.01, 0.1, 0.5, 0.95], shape[:2] + (1,) * (len(shape) - 2))
    return ((rng.random(shape) < rates) * rng.integers(1, most + 1, shape)).astype(np.uint8)


def frame(shape, kind):
    return f"{'x'.join(map(str, shape))} x {kind}"


def conv(name, source, takes, kind, w, stride=(1, 1), padding=(0, 0), dilation=(1, 1)):
    """The op's text, and the shape that it gives. Its weights are %w_NAME."""
    axes = zip(takes[1:], w.shape[2:], stride, padding, dilation, strict=True)
    gives = (len(w), *((n + 2 * p - (k - 1) * d - 1) // s + 1 for n, k, s, p, d in axes))
    text = f"""%{name} = snn.conv %{source}, %w_{name}
        stride {list(stride)} padding {list(padding)} dilation {list(dilation)}
        : <{frame(takes, kind)}>, tensor<{"x".join(map(str, w.shape))}xf32>
        -> <{frame(gives, "f32")}>"""
    return text, gives


@pytest.mark.parametrize("kind", ["counts", "f32"])
@pytest.mark.parametrize(
    ("weights", "stride", "padding", "dilation"),
    [
        ((8, 4, 5, 3), (2, 2), (1, 0), (1, 1)),
        ((5, 4, 2, 1), (5, 3), (0, 4), (1, 1)),  # Strides that pass over inputs.
        ((24, 4, 3, 3), (2, 3), (3, 1), (3, 2)),
        ((16, 2, 3, 7), (2, 1), (2, 3), (2, 1)),  # Two groups.
        ((4, 1, 2, 2), (1, 4), (5, 0), (4, 6)),  # A group for each channel.
    ],
)
def test_stamps_of_any_geometry(tmp_path, kind, weights, stride, padding, dilation):
    takes, w = (4, 11, 13), normal(*weights)
    body, gives = conv("y", "x", takes, kind, w, stride, padding, dilation)
    x = bursts((2, 12, *takes), most=255)
    if kind == "f32":
        x = x * normal(*x.shape)
        x[0, 1, 0, 4:8, 4:8] = np.inf  # In every phase, beside the empty slots of its stamp.
    model = write_model(tmp_path, frame(takes, kind), frame(gives, "f32"), body, w_y=w)
    assert exact_on_cpus(model, x).any()


NEURONS = {
    "multi-spike": ("threshold(1.0) fire(multi) reset(subtract, immediate)", "counts"),
    # These go on firing, or reset, in steps without input.
    "single-spike": ("threshold(%theta) reset(subtract, immediate)", "spikes"),
    "delayed reset": ("threshold(0.5) reset(subtract, delayed)", "spikes"),
    # Were this reset put off until the next input, it would wipe that out.
    "delayed reset to zero": ("threshold(0.5) reset(zero, delayed)", "spikes"),
}


@pytest.mark.parametrize("pools", [False, True])
@pytest.mark.parametrize("neuron", NEURONS)
def test_pixels_at_rest_are_skipped(tmp_path, neuron, pools):
    clauses, kind = NEURONS[neuron]
    takes, w = (2, 9, 11), normal(48, 2, 3, 3) / 2
    first, image = conv("c", "x", takes, "spikes", w, padding=(1, 1))
    result, gives = ("s", frame((4, 3, 4), "f32")) if pools else ("y", frame(image, kind))
    body = f"""{first}
    %{result} = snn.if "n" %c {clauses} : <{frame(image, "f32")}> -> <{frame(image, kind)}>"""
    params = {"w_c": w, "theta": normal(*image) + 1.5}  # A few fire without any input.
    if pools:
        params["w_y"] = normal(4, 48, 2, 2)
        body += f"""
    %p = snn.sum_pool %s kernel [2, 2] : <{frame(image, kind)}> -> <48x4x5 x counts>
    {conv("y", "p", (48, 4, 5), "counts", params["w_y"])[0]}"""
    model = write_model(tmp_path, frame(takes, "spikes"), gives, body, **params)
    assert "pixels at rest are skipped" in explained(model)
    assert ("events are routed" in explained(model)) == pools
    assert exact_on_cpus(model, bursts((3, 40, *takes))).any()


def test_a_slice_is_routed_to_a_product_but_overlapping_pools_are_not(tmp_path):
    body = """
    %part = snn.slice %x from 7 : <3x8x9 x spikes> -> <150 x spikes>
    %a = snn.linear "sliced" %part, %w1 : <150 x spikes> -> <21 x f32>
    %pool = snn.sum_pool %x kernel [2, 2] stride [1, 2] : <3x8x9 x spikes> -> <3x7x4 x counts>
    %flat = snn.reshape %pool : <3x7x4 x counts> -> <84 x counts>
    %b = snn.linear "pooled" %flat, %w2 : <84 x counts> -> <21 x f32>
    %y = snn.add %a : <21 x f32>, %b : <21 x f32>"""
    params = {"w1": normal(150, 21), "w2": normal(84, 21)}
    model = write_model(tmp_path, "3x8x9 x spikes", "21 x f32", body, **params)
    routed = {
        line.split(":")[0].strip() for line in explained(model).split("\n") if "routed" in line
    }
    assert routed == {"sliced"}
    assert exact_on_cpus(model, bursts((2, 20, 3, 8, 9))).any()


def test_one_window_past_int32_in_a_quiet_image(tmp_path):
    takes, w = (4, 12, 12), np.full((8, 4, 3, 3), 0.99, np.float32)
    x = random_spikes((1, 3, *takes), rate=0.5)  # Too many in all, but few in any window.
    x[0, 1, :, 9:, 9:] = 8
    body, gives = conv("y", "x", takes, "counts", w)
    model = write_model(tmp_path, frame(takes, "counts"), frame(gives, "f32"), body, w_y=w)
    assert (exact_on_cpus(model, x) * 2**23 > 2**31).sum() == 8


@pytest.mark.parametrize(("inputs", "neurons"), [(37, 5), (128, 70), (301, 390), (1100, 8)])
def test_dense_steps_are_looked_up(tmp_path, inputs, neurons):
    takes, gives = f"{inputs} x spikes", f"{neurons} x f32"
    # The neurons in the padding of %s fire too.
    body = f"""
    %s = snn.if "n" %x threshold(-0.5) reset(zero, immediate) : <{takes}> -> <{takes}>
    %a = snn.linear %x, %w : <{takes}> -> <{gives}>
    %b = snn.linear %s, %w : <{takes}> -> <{gives}>
    %y = snn.add %a : <{gives}>, %b : <{gives}>"""
    model = write_model(tmp_path, takes, gives, body, w=normal(inputs, neurons))
    assert "dense steps look up" in explained(model)
    assert exact_on_cpus(model, bursts((2, 30, inputs))).any()
