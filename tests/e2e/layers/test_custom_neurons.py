"""A user's cell is as good as a built-in neuron."""

import numpy as np
from everywhere import exact_everywhere
from handwritten import write_model
from programs import assert_same_bytes, reference


def test_a_cell_that_spells_out_lif(tmp_path):
    built_in = """%y = snn.lif "n" %x decay(%beta) threshold(1.0) reset(subtract, immediate)
        : <37 x f32> -> <37 x spikes>"""
    spelt_out = """
    %y = snn.cell "n" (%i = %x : <37 x f32>) params(%a = %beta) state(v: %v = 0.0)
        -> <37 x spikes> {
      %one = arith.constant 1.0 : f32
      %kept = arith.mulf %a, %v : f32
      %u = arith.addf %kept, %i : f32
      %fired = arith.cmpf ogt, %u, %one : f32
      %lowered = arith.subf %u, %one : f32
      %next = arith.select %fired, %lowered, %u : f32
      snn.next %fired : i1 state(%next)
    }"""
    rng = np.random.default_rng(0)
    x, beta = rng.normal(0.3, 1, (3, 50, 37)).astype(np.float32), rng.random(37)
    frames = ["37 x f32", "37 x spikes"]
    expected = reference(write_model(tmp_path, *frames, built_in, beta=beta), x, "--exact")
    assert expected.any()
    model = write_model(tmp_path, *frames, spelt_out, beta=beta)
    assert_same_bytes(exact_everywhere(model, x), expected)
