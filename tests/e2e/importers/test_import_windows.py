"""NIR's convolutions, pools and Flatten, and the shapes of images."""

import numpy as np
import pytest
from equations import convolve, pool
from importing import NIR, conv, edges, eighths, frames, lif, linear, network, port, relay, series
from nir_files import graph, node


def flat(x):
    return x.reshape(*x.shape[:2], -1)


def flatten(start=0, end=-1, **fields):
    return node("Flatten", start_dim=start, end_dim=end, **fields)


def average(size=2, **fields):
    return node("AvgPool2d", kernel_size=size, **fields)


X = frames(4, 7, 6)


@pytest.mark.parametrize(
    ("kernel", "fields", "meaning"),
    [
        ((3, 2), {}, {}),
        ((3, 2), {"padding": "valid", "input_shape": [99, 99]}, {}),
        ((3, 3), {"stride": 2, "padding": 1}, {"stride": (2, 2), "pads": [(1, 1), (1, 1)]}),
        (
            (1, 3),
            {"stride": [2, 1], "padding": [0, 2]},
            {"stride": (2, 1), "pads": [(0, 0), (2, 2)]},
        ),
        ((2, 3), {"dilation": [3, 2], "groups": 2}, {"dilation": (3, 2), "groups": 2}),
        ((4, 3), {"padding": "same"}, {"pads": [(1, 2), (1, 1)]}),
        ((2, 2), {"padding": "same", "dilation": 3}, {"pads": [(1, 2)] * 2, "dilation": (3, 3)}),
        ((3, 3), {"padding": "same", "stride": 2}, {"pads": [(1, 1), (0, 1)], "stride": (2, 2)}),
    ],
)
def test_conv2d(workbench, kernel, fields, meaning):
    weight, bias = eighths(6, 4 // fields.get("groups", 1), *kernel), eighths(6)
    output = workbench.output(series((4, 7, 6), c=conv(weight, bias=bias, **fields)), X, *NIR)
    np.testing.assert_array_equal(output, convolve(X, weight, **meaning) + bias[:, None, None])


@pytest.mark.parametrize(("padding", "pads"), [(2, (2, 2)), ([1], (1, 1)), ("same", (1, 2))])
def test_conv1d(workbench, padding, pads):
    x, weight = frames(2, 9), eighths(3, 2, 4)
    output = workbench.output(series((1, 2, 9), c=conv(weight, padding=padding)), x, *NIR)
    expected = convolve(x[:, :, :, None], weight[:, :, None], pads=[(0, 0), pads])
    np.testing.assert_array_equal(output, expected[:, :, :, 0])


def test_bare_convolution(workbench):
    weight = eighths(2, 2, 3, 3)
    output = workbench.output(conv(weight, groups=2, input_shape=[7, 6]), X, *NIR)
    np.testing.assert_array_equal(output, convolve(X, weight, groups=2))


@pytest.mark.parametrize("shape", [(1, 5, 4), (1, 1, 1, 5, 4)])
def test_single_channel_is_no_batch_axis(workbench, shape):
    x, weight = frames(1, 5, 4), eighths(1, 1, 2, 2)
    output = workbench.output(series(shape, a=relay(), c=conv(weight), b=relay()), x, *NIR)
    np.testing.assert_array_equal(output, convolve(x, weight))


def test_output_shape_that_nir_got_wrong(workbench):
    weight = eighths(2, 4, 3, 1)
    nodes = {"x": port("Input", 1, 4, 7, 6), "c": conv(weight), "y": port("Output", 2, 5, 4)}
    output = workbench.output(graph(nodes, edges("x>c>y")), X, *NIR)
    np.testing.assert_array_equal(output, convolve(X, weight))


@pytest.mark.parametrize("kind", ["SumPool2d", "AvgPool2d"])
@pytest.mark.parametrize(
    ("fields", "meaning"),
    [
        ({"kernel_size": 2, "stride": 2, "padding": 0}, [(2, 2)]),
        ({"kernel_size": [3, 2], "stride": [2, 1], "padding": [1, 0]}, [(3, 2), (2, 1), (1, 0)]),
    ],
)
def test_pool(workbench, kind, fields, meaning):
    x = frames(2, 17, 17)
    output = workbench.output(series((2, 17, 17), p=node(kind, **fields)), x, *NIR)
    divisor = np.prod(meaning[0]) if kind == "AvgPool2d" else 1
    np.testing.assert_allclose(output, pool(x, *meaning) / divisor, rtol=1e-7)


def test_average_is_divided_into_the_next_weights(workbench):
    weight, bias = eighths(3, 4), eighths(3)
    nodes = {"p": average(3), "d": node("Delay", delay=1), "q": average(2), "f": flatten()}
    root = series((4, 7, 6), **nodes, fc=node("Affine", weight=weight, bias=bias))
    late = np.concatenate([0 * X[:, :1], X[:, :-1]], axis=1)
    expected = flat(pool(late, (6, 6))) / 36 @ weight.T + bias
    np.testing.assert_allclose(workbench.output(root, X, *NIR), expected, atol=1e-6)
    text = workbench.text(root, *NIR)
    assert "snn.cell" not in text
    assert "<4 x counts> -> <3 x f32>" in text


def test_average_with_several_consumers(workbench):
    weight = eighths(4, 4, 1, 1)
    nodes = {"p": average(), "s": node("SumPool2d", kernel_size=2), "A": relay()}
    nodes |= {
        "x": port("Input", 4, 7, 6),
        "y": port("Output"),
        "c": conv(weight),
        "d": conv(weight),
    }
    root = graph(nodes, edges("x>p>c>y p>A>y p>d>y x>s>d"))
    mean = pool(X, (2, 2)) / 4
    np.testing.assert_array_equal(
        workbench.output(root, X, *NIR), convolve(6 * mean, weight) + mean
    )
    assert workbench.text(root, *NIR).count("arith.divf") == 1


@pytest.mark.parametrize("order", ["chw", "hwc"])
@pytest.mark.parametrize(
    "flattening",
    [flatten(0), flatten(1), flatten(1, 3), flatten(0, 2), flatten(1, input_type=[1, 4, 7, 6])],
)
def test_flatten_ahead_of_a_dense_layer(workbench, flattening, order):
    weight = eighths(3, 168)
    root = series((4, 7, 6), f=flattening, A=relay(), fc=linear(weight))
    output = workbench.output(root, X, *NIR, "--set", f"f:flatten_order={order}")
    ordered = np.moveaxis(X, 2, -1) if order == "hwc" else X
    np.testing.assert_array_equal(output, flat(ordered) @ weight.T)


@pytest.mark.parametrize(
    ("flattening", "shape"),
    [
        (flatten(1), (4, 42)),
        (flatten(0, -2), (28, 6)),
        (flatten(2, input_type=[1, 4, 7, 6]), (4, 42)),
        (flatten(1, input_type=[1, 4, 7, 6]), (168,)),
    ],
)
def test_flatten_as_written(workbench, flattening, shape):
    output = workbench.output(series((4, 7, 6), f=flattening), X, *NIR)
    np.testing.assert_array_equal(output, X.reshape(2, -1, *shape))


@pytest.mark.parametrize("shape", [(), (1,), (4, 1, 1), (1, 4, 1, 1), (7, 1), (6,), (4, 7, 6)])
def test_fields_broadcast_over_an_image(workbench, shape):
    r, tau = eighths(*shape) + 1, np.full((7, 1), 1.0)
    root = series((4, 7, 6), A=node("LI", tau=tau, r=r, v_leak=0))
    np.testing.assert_array_equal(workbench.output(root, X, *NIR), X * r)


W = eighths(6, 4, 3, 3)
BROKEN = {
    "channels": (conv(W[:, :3]), ["takes 3 channels", "[4, 7, 6]"]),
    "groups": (conv(W[:, :1], groups=4), ["cannot divide 6 output channels"]),
    "bias": (conv(W, bias=np.ones(4)), ["'bias' of shape [4]"]),
    "weight": (node("Conv2d", weight=W[0]), ["'weight'", "height, width]"]),
    "rank": (conv(W[..., 0]), ["takes [channels, length]"]),
    "stride": (conv(W, stride=0), ["'stride'", "holds 0"]),
    "fraction": (conv(W, dilation=1.5), ["'dilation'", "holds 1.5"]),
    "padding": (conv(W, padding=[1, 1, 1]), ["'padding'", "3 values"]),
    "rule": (conv(W, padding="circular"), ["'circular'", "'same'"]),
    "window": (average([2, 7]), ["spans 7", "has 6"]),
    "axes": (flatten(2, 1), ["start_dim 2", "end_dim 1"]),
    "unflattened": (linear(eighths(2, 168)), ["takes 168 inputs", "Flatten"]),
    "per-channel": (lif(r=np.ones(4)), ["takes 4 inputs", "[4, 1, 1]"]),
}


@pytest.mark.parametrize("name", BROKEN)
def test_node_that_does_not_fit(workbench, name):
    bad, causes = BROKEN[name]
    message = workbench.refuses(series((4, 7, 6), n=bad, A=lif()), *NIR, naming=["'n'", *causes])
    assert message.count("error:") == 1


def test_window_over_a_vector(workbench):
    workbench.refuses(network("x>p>y", p=average()), *NIR, naming=["'p'", "is given [3]"])
