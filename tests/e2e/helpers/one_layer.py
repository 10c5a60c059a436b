"""A .mlir model of one product, whose text and parameters the tests vary."""

import numpy as np
from importing import eighths

W = eighths(3, 2)
B = np.array([0.5, -2.0])
X = np.eye(3, dtype=np.uint8)[None]
TEXT = """\
// Brackets in comments and strings do not count: ((((
snn.model @net(%in: !snn.seq<3 x spikes>) -> !snn.seq<2 x f32> weights "net.npz" {
  %w = snn.param "weight" : tensor<3x2xf32>
  %b = snn.param "bias" : tensor<2xf32>
  %out = snn.scan (%x = %in : <3 x spikes>) -> <2 x f32> {
    %y = snn.linear "fc" %x, %w bias(%b) : <3 x spikes> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
"""


def write(folder):
    np.savez(folder / "net.npz", weight=W, bias=B)
    (folder / "net.mlir").write_text(TEXT)
    return folder / "net.mlir"
