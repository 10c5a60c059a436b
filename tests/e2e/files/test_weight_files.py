"""A weight file holds what the model's author wrote, and fits each program of that structure."""

import numpy as np
from handwritten import compile_beside, normal, random_spikes, write_model
from programs import assert_same_bytes, infer, reference, snncc

IMAGES = """
    %i = snn.conv "conv" %x, %w padding [1, 1]
        : <9x160x160 x spikes>, tensor<16x9x3x3xf32> -> <16x160x160 x f32>
    %s = snn.lif "sheet" %i decay(%decay) v_leak(0.1) threshold(1.0) reset(zero, immediate)
        : <16x160x160 x f32> -> <16x160x160 x spikes>
    %y = snn.sum_pool %s kernel [2, 2] : <16x160x160 x spikes> -> <16x80x80 x counts>"""

LAYERS = """
    %i = snn.conv "{name}" %x, {weights} {stride} : <2x6 x spikes>, tensor<3x2x2xf32> -> <3x5 x f32>
    %y = snn.li "trace" %i decay(%decay) gain({gain}) {note} : <3x5 x f32> -> <3x5 x f32>"""


def test_a_convolution_of_a_large_image_has_a_small_file(tmp_path):
    """The decay is one for each channel, but written out for each neuron, as NIR has it."""
    decay = np.broadcast_to(np.linspace(0.5, 0.9, 16)[:, None, None], (16, 160, 160))
    ports = "9x160x160 x spikes", "16x80x80 x counts"
    model = write_model(tmp_path, *ports, IMAGES, w=normal(16, 9, 3, 3), decay=decay)
    snncc(model, "--emit", "weights", "-o", tmp_path / "net.snnw")
    assert 4 * 1296 < (tmp_path / "net.snnw").stat().st_size < 20_000


def test_another_spelling_of_the_same_layers_fits(tmp_path):
    ports, x = ("2x6 x spikes", "3x5 x f32"), random_spikes((2, 9, 2, 6), rate=0.5)
    plain = LAYERS.format(name="a", weights="%w", stride="", gain="%gain", note="")
    ones = np.ones((3, 5))
    program = compile_beside(
        write_model(tmp_path, *ports, plain, w=normal(3, 2, 2), decay=ones / 2, gain=ones)
    )

    other = LAYERS.format(
        name="b", weights="%v", stride="stride [1]", gain="%decay", note="{n = 1}"
    )
    setup = "%v = arith.negf %w : tensor<3x2x2xf32>"
    by_row = ones * [[0.25], [0.5], [0.75]]
    (tmp_path / "other").mkdir()
    model = write_model(tmp_path / "other", *ports, other, setup, decay=by_row, w=normal(3, 2, 2))
    snncc(model, "--emit", "weights", "-o", tmp_path / "other.snnw")
    output = infer(program, x, "--weights", tmp_path / "other.snnw")
    assert_same_bytes(output, reference(model, x, "--exact"))
