// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-fold-parameters

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32> = dense<[1.0, -1.0]>
  // expected-error @below {{gives NaN at element 1 of 'p'}}
  %q = math.sqrt %p : tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{this parameter has no value}}
  %p = snn.param "p" : tensor<2xf32>
  %q = arith.negf %p : tensor<2xf32>
  snn.return %in : <2 x f32>
}
