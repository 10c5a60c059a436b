"""The equations that --explain prints can be read."""

import re

from cases import EXPORTS
from handwritten import write_model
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
