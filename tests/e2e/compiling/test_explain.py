"""The equations that --explain prints can be read."""

import re

from cases import EXPORTS
from handwritten import normal, write_model
from programs import snncc


def explanation(model, *options):
    return snncc(model, "--explain", "--gpu", "sm_86", *options).stdout


def test_numbered_layers_do_not_look_like_numbers():
    model = EXPORTS / "snntorch_no_reset/model.nir"
    text = explanation(model, "--from", "snntorch", "--output-from", "3.v")
    assert "layer2 = layer1 @ layer2.weight[14 x 4] + layer2.bias" in text
    assert "layer3.decay * v + layer2 - p * 1" in text
    assert "output = layer3.v" in text
    assert not re.search(r"^ *\d", text, re.MULTILINE)


def test_a_numbered_layer_does_not_take_anothers_name(tmp_path):
    body = """%a = snn.i "0" %x : <2 x f32> -> <2 x f32>
        %y = snn.i "layer0" %a : <2 x f32> -> <2 x f32>"""
    assert "t1 = v + layer_0" in explanation(write_model(tmp_path, "2 x f32", "2 x f32", body))


def test_the_guard_against_infinity_shows_only_where_it_acts(tmp_path):
    body = """%y = snn.if "n" %x threshold(%th) fire(ge) reset(subtract, delayed)
        : <2 x f32> -> <2 x spikes>"""

    def with_thresholds(*values):
        return explanation(write_model(tmp_path, "2 x f32", "2 x spikes", body, th=values))

    assert "t1 = v + input - p * th\n    t2 = t1 >= th\n" in with_thresholds(1, 2)
    assert "p * (abs(th) < inf ? th : 0)" in with_thresholds(1, float("inf"))


def test_tensor_ops_show_their_sizes_and_settings(tmp_path):
    t = "<4x3 x f32>"
    body = f"""
    %q = snn.linear "q" %x, %w bias(%m) : <4x2 x spikes>, tensor<2x3xf32> -> {t}
    %n = snn.batch_norm "n" %q mean(%m) variance(%v) shift(%v) epsilon(0.25) axis(1) : {t}
    %s = snn.li "s" %n decay(%d : tensor<4x1xf32>) : {t} -> {t}
    %k = snn.permute "k" %s axes [1, 0] : {t} -> <3x4 x f32>
    %c = snn.matmul "c" %q, %k : {t}, <3x4 x f32> -> <4x4 x f32>
    %a = snn.softmax "a" %c : <4x4 x f32>
    %y = snn.mean "y" %a axes [0] : <4x4 x f32> -> <4 x f32>"""
    params = {"w": normal(2, 3), "m": normal(3), "v": [1, 2, 3], "d": normal(4, 1)}
    text = explanation(write_model(tmp_path, "4x2 x spikes", "4 x f32", body, **params))
    for line in [
        "q = input @ w[2 x 3] + m, giving [4, 3]",
        "n = batch_norm(q, mean = m, variance = v, shift = v), axis 1, epsilon 0.25, giving [4, 3]",
        "t1 = d[4 x 1] * v + n",
        "k = permute(s), axes [1, 0], giving [3, 4]",
        "c = q @ k, giving [4, 4]",
        "a = softmax(c), axis -1, giving [4, 4]",
        "y = mean(a), axes [0], giving [4]",
    ]:
        assert f" {line}\n" in text
