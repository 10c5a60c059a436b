"""A .mlir model whose results are exact, and easy to work out."""

import numpy as np

WEIGHTS = np.float32([[1, 8], [2, 16], [4, 32]])


def write(folder, weights=WEIGHTS, kind="counts", name="integrator"):
    """Writes a model that adds up `x @ weights` over time, and returns its path."""
    np.savez(folder / f"{name}.npz", w=weights)
    inputs, outputs = weights.shape
    x, y = f"<{inputs} x {kind}>", f"<{outputs} x f32>"
    path = folder / f"{name}.mlir"
    path.write_text(f"""
snn.model @integrator(%in: !snn.seq{x}) -> !snn.seq{y} weights "{name}.npz" {{
  %w = snn.param "w" : tensor<{inputs}x{outputs}xf32>
  %out = snn.scan (%x = %in : {x}) -> {y} {{
    %i = snn.linear %x, %w : {x} -> {y}
    %v = snn.li "sum" %i decay(1.0) : {y} -> {y}
    snn.yield %v : {y}
  }}
  snn.return %out : {y}
}}""")
    return path


def draw(batch=2, steps=5, inputs=3):
    return np.random.default_rng(0).integers(0, 4, (batch, steps, inputs)).astype(np.float32)


def expect(x, weights=WEIGHTS):
    return np.cumsum(x @ weights, axis=1, dtype=np.float32)
