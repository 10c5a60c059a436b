// RUN: snncc-opt %s | snncc-opt | FileCheck %s

// CHECK-LABEL: snn.model @tables
// CHECK: snn.hann_window : tensor<4xf32>
// CHECK: snn.fourier_basis : tensor<4x10xf32>
// CHECK: snn.mel_filters rate 8000.0 from 0.0 to 4000.0 : tensor<5x2xf32>
snn.model @tables(%in: !snn.seq<4 x f32>) -> !snn.seq<4 x f32> {
  %window = snn.hann_window : tensor<4xf32>
  %padded = snn.fourier_basis : tensor<4x10xf32>
  %mel = snn.mel_filters rate 8000.0 from 0.0 to 4000.0 : tensor<5x2xf32>
  snn.return %in : <4 x f32>
}
