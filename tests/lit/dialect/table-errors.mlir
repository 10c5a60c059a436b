// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{gives a vector of two values or more}}
  %table = snn.hann_window : tensor<4x4xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{gives a vector of two values or more}}
  %table = snn.hann_window : tensor<1xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{gives a matrix [samples, 2 * bins]}}
  %table = snn.fourier_basis : tensor<8xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs 10 columns for 8 samples, or a larger even number, but has 8}}
  %table = snn.fourier_basis : tensor<8x8xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs 10 columns for 8 samples, or a larger even number, but has 11}}
  %table = snn.fourier_basis : tensor<8x11xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{gives a matrix [bins, bands] of two bins or more}}
  %table = snn.mel_filters rate 8000.0 from 0.0 to 4000.0 : tensor<1x4xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs two rising frequencies from 0 to half of its rate}}
  %table = snn.mel_filters rate 8000.0 from 0.0 to 8000.0 : tensor<9x4xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs two rising frequencies from 0 to half of its rate}}
  %table = snn.mel_filters rate 8000.0 from 300.0 to 300.0 : tensor<9x4xf32>
  snn.return %in : <2 x f32>
}
