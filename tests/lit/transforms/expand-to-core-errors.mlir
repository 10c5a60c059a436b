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
