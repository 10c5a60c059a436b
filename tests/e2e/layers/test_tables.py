"""The tables of an audio front end, against NumPy."""

import numpy as np
import pytest
from programs import SNNCC, reference, refusal


def product_with(table, rows, columns):
    return f"""
    snn.model @m(%in: !snn.seq<{rows} x f32>) -> !snn.seq<{columns} x f32> {{
      %table = {table} : tensor<{rows}x{columns}xf32>
      %out = snn.scan (%x = %in : <{rows} x f32>) -> <{columns} x f32> {{
        %y = snn.linear %x, %table : <{rows} x f32> -> <{columns} x f32>
        snn.yield %y : <{columns} x f32>
      }}
      snn.return %out : <{columns} x f32>
    }}"""


def values_of(table, rows, columns, folder):
    (folder / "m.mlir").write_text(product_with(table, rows, columns))
    return reference(folder / "m.mlir", np.eye(rows, dtype=np.float32)[None])[0]


@pytest.mark.parametrize(("samples", "points"), [(16, 16), (15, 15), (200, 256), (1, 1)])
def test_fourier_basis_is_rfft(samples, points, tmp_path):
    spectrum = np.fft.rfft(np.eye(samples), points)
    expected = np.hstack([spectrum.real, spectrum.imag])
    actual = values_of("snn.fourier_basis", *expected.shape, tmp_path)
    np.testing.assert_allclose(actual, expected, atol=6e-8)


def test_mel_filters_are_triangles_on_the_mel_scale(tmp_path):
    mels = np.linspace(*(2595 * np.log10(1 + np.array([100, 3800]) / 700)), 22)
    corners = 700 * (10 ** (mels / 2595) - 1)
    hertz = np.linspace(0, 4000, 129)
    expected = np.stack([np.interp(hertz, corners[b : b + 3], [0, 1, 0]) for b in range(20)], 1)
    actual = values_of("snn.mel_filters rate 8000.0 from 100.0 to 3800.0", 129, 20, tmp_path)
    np.testing.assert_allclose(actual, expected, atol=6e-8)


@pytest.mark.parametrize("length", [2, 7, 256])
def test_hann_window_is_periodic(length, tmp_path):
    (tmp_path / "m.mlir").write_text(f"""
    snn.model @m(%in: !snn.seq<{length} x f32>) -> !snn.seq<{length} x f32> {{
      %window = snn.hann_window : tensor<{length}xf32>
      %out = snn.scan (%x = %in : <{length} x f32>) -> <{length} x f32> {{
        %y = snn.li "windowed" %x decay(0.0) gain(%window) : <{length} x f32> -> <{length} x f32>
        snn.yield %y : <{length} x f32>
      }}
      snn.return %out : <{length} x f32>
    }}""")
    actual = reference(tmp_path / "m.mlir", np.ones((1, 1, length), np.float32))
    np.testing.assert_allclose(actual[0, 0], np.hanning(length + 1)[:-1], atol=6e-8)


def test_a_table_that_is_too_large_is_refused(tmp_path):
    (tmp_path / "m.mlir").write_text(product_with("snn.fourier_basis", 2**20, 2**20 + 2))
    refusal(SNNCC, tmp_path / "m.mlir", "-o", tmp_path / "m", naming=["more than"])
