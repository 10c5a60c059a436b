// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-expand-to-core

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %d = snn.param "d" : tensor<2xf32> = dense<[3.4, 3.5]>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{takes delays of 0 to 3 steps, but element 1 of 'd' is}}
    %y = snn.delay %x by %d up_to 3 : <2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{run snn-expand-neurons}}
    %y = snn.i "n" %x : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<2x1xf32> = dense<1.0>
  %d = snn.param "d" : tensor<2x1xf32> = dense<[[-0.5], [-0.6]]>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <1 x f32> {
    // expected-error @below {{takes delays of 0 to 3 steps, but element 1 of 'd' is -}}
    %y = snn.delayed_linear %x, %w by %d up_to 3 : <2 x spikes> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32> = dense<[1.0, 0.0]>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-note @+2 {{that plus epsilon must be above zero}}
    // expected-error @below {{gives no finite values for channel 1}}
    %y = snn.batch_norm %x mean(%p) variance(%p) epsilon(0.0) : <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{this parameter has no value}}
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.linear %x, %w : <2 x f32> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

// expected-error @below {{run snn-fuse-scans first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  snn.return %in : <2 x f32>
}
