"""Convolutions, pooling and changes of shape give the reference's bytes on every device."""

import numpy as np
import pytest
from equations import convolve, pool
from everywhere import exact_everywhere
from handwritten import copy_model, delayed, normal, random_spikes, write_model
from numpy.testing import assert_allclose, assert_array_equal
from programs import reference

PADDED = [(1, 1), (1, 1)]


def write_conv(folder, takes, gives, w, clauses=""):
    weights = f"tensor<{'x'.join(map(str, w.shape))}xf32>"
    body = f"%y = snn.conv %x, %w {clauses} : <{takes}>, {weights} -> <{gives}>"
    return write_model(folder, takes, gives, body, w=w)


def test_reals_through_a_convolution_and_pooling(tmp_path):
    body = """
    %c = snn.conv %x, %w bias(%b) padding [1, 1]
        : <3x5x6 x f32>, tensor<5x3x3x3xf32> -> <5x5x6 x f32>
    %y = snn.sum_pool %c kernel [2, 3] stride [2, 2] padding [1, 1]
        : <5x5x6 x f32> -> <5x3x3 x f32>"""
    x, w, b = normal(3, 7, 3, 5, 6), normal(5, 3, 3, 3), normal(5)
    x[0, 1, 0, 0, 0], x[1, 2, 2, 4, 5] = np.inf, np.nan  # Beside the padding.
    model = write_model(tmp_path, "3x5x6 x f32", "5x3x3 x f32", body, w=w, b=b)
    with np.errstate(invalid="ignore"):
        pooled = pool(
            convolve(x, w, pads=PADDED) + b[:, None, None], (2, 3), (2, 2), padding=(1, 1)
        )
    assert_allclose(exact_everywhere(model, x), pooled, atol=1e-4)


@pytest.mark.parametrize(("takes", "gives"), [(1, 1), (5, 19), (35, 3)])
def test_odd_channel_counts(tmp_path, takes, gives):
    x, w = random_spikes((3, 6, takes, 3, 5)), normal(gives, takes, 2, 3)
    model = write_conv(tmp_path, f"{takes}x3x5 x spikes", f"{gives}x2x3 x f32", w)
    assert_allclose(exact_everywhere(model, x), convolve(x, w), atol=1e-4)


def test_sums_past_int32(tmp_path):
    x = 255 * random_spikes((3, 6, 4, 4, 4), rate=0.9)
    x[:, ::2] = random_spikes((3, 3, 4, 4, 4))  # These steps do fit.
    w = np.stack([np.full((4, 3, 3), 0.99), np.full((4, 3, 3), -0.99), normal(4, 3, 3)])
    model = write_conv(tmp_path, "4x4x4 x counts", "3x4x4 x f32", w, "padding [1, 1]")
    output = exact_everywhere(model, x)
    assert output.max() * 2**23 > 2**31
    assert_allclose(output, convolve(x, w, pads=PADDED), rtol=1e-6, atol=1e-2)


def test_pooled_counts_past_a_byte_into_a_convolution(tmp_path):
    body = """
    %p = snn.sum_pool %x kernel [2, 2] : <2x5x6 x counts> -> <2x2x3 x counts>
    %y = snn.conv %p, %w : <2x2x3 x counts>, tensor<3x2x2x2xf32> -> <3x1x2 x f32>"""
    x, w = np.random.default_rng(0).integers(0, 256, (3, 6, 2, 5, 6), np.uint8), normal(3, 2, 2, 2)
    model = write_model(tmp_path, "2x5x6 x counts", "3x1x2 x f32", body, w=w)
    pooled = pool(x, (2, 2))
    assert_allclose(exact_everywhere(model, x), convolve(pooled, w), atol=1e-2)


@pytest.mark.parametrize("precision", ["int8", "f16"])
def test_rounded_weights(tmp_path, precision):
    x, w = random_spikes((3, 6, 3, 4, 4)), normal(5, 3, 2, 2)
    w[1], w[2] = 0, w[2] * 1e-37
    model = write_conv(tmp_path, "3x4x4 x spikes", "5x3x3 x f32", w)
    sms = [61] if precision == "f16" else [61, 87]  # Tensor cores sum f16 in their own order.
    output = exact_everywhere(model, x, "--precision", precision, sms=sms)
    assert_allclose(reference(model, x, "--precision", precision), output, rtol=1e-6)
    error = np.abs(output - convolve(x, w)).max()
    assert 1e-2 < error < 1e-1 if precision == "int8" else 1e-4 < error < 1e-2


def test_a_convolution_and_a_delay_inside_a_loop(tmp_path):
    x = random_spikes((3, 24, 2, 5, 6))
    params = {"w_in": normal(3, 2, 3, 3) / 2, "steps": np.arange(90).reshape(3, 5, 6) % 8}
    open_loop = reference(copy_model("conv_loop", tmp_path, w_back=np.zeros((3,) * 4), **params), x)
    model = copy_model("conv_loop", tmp_path, w_back=normal(3, 3, 3, 3) / 2, **params)
    assert (exact_everywhere(model, x) != open_loop).any()


def test_image_shaped_carries_and_skips(tmp_path):
    body = """
    %c = snn.conv %before, %w padding [1, 1]
        : <3x4x5 x spikes>, tensor<3x3x3x3xf32> -> <3x4x5 x f32>
    %sum = snn.add %c : <3x4x5 x f32>, %x : <3x4x5 x spikes>, %before : <3x4x5 x spikes>
    %y = snn.li "sheet" %sum decay(%keep) : <3x4x5 x f32> -> <3x4x5 x f32>"""
    x, w, keep = random_spikes((3, 8, 3, 4, 5)), normal(3, 3, 3, 3), normal(3, 4, 5) / 4
    model = write_model(
        tmp_path, "3x4x5 x spikes", "3x4x5 x f32", body, carries_input=True, w=w, keep=keep
    )
    expected = convolve(delayed(x), w, pads=PADDED) + x + delayed(x)
    for step in range(1, 8):
        expected[:, step] += keep * expected[:, step - 1]
    assert_allclose(exact_everywhere(model, x), expected, atol=1e-4)


def test_slices_joined_in_another_order(tmp_path):
    body = """
    %head = snn.slice %x from 0 : <23 x counts> -> <5 x counts>
    %image = snn.slice %x from 5 : <23 x counts> -> <2x3x3 x counts>
    %c = snn.conv %image, %w : <2x3x3 x counts>, tensor<3x2x2x2xf32> -> <3x2x2 x f32>
    %hwc = snn.channels_last %c : <3x2x2 x f32> -> <2x2x3 x f32>
    %flat = snn.reshape %c : <3x2x2 x f32> -> <12 x f32>
    %y = snn.concat %hwc : <2x2x3 x f32>, %head : <5 x counts>, %flat : <12 x f32> -> <29 x f32>"""
    x = np.random.default_rng(0).integers(0, 256, (3, 6, 23), np.uint8)
    w = normal(3, 2, 2, 2).round()
    model = write_model(tmp_path, "23 x counts", "29 x f32", body, w=w)
    image = convolve(x[..., 5:].reshape(3, 6, 2, 3, 3), w)
    parts = [np.moveaxis(image, 2, -1), x[..., :5], image]
    expected = np.concatenate([part.reshape(3, 6, -1) for part in parts], axis=-1)
    assert_array_equal(exact_everywhere(model, x), expected)
