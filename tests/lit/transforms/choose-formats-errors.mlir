// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-choose-formats

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<[[1.0, 1.0], [0x7F800000, 1.0]]>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs finite weights, but element 2 of 'w' is not}}
    %y = snn.contract %x[d1] : <2 x f32>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  // expected-error @below {{this parameter has no value}}
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}
