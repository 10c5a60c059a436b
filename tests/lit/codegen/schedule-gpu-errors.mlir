// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-form-layers \
// RUN:   --snn-isolate-products --snn-schedule-gpu='gpu=sm_75 schedule=fused'
// RUN: not snncc-opt %s --split-input-file --snn-schedule-gpu=gpu=sm_75 2>&1 | FileCheck %s

// CHECK: error: 'snn.model' op needs snn-prepare and snn-isolate-products first

// expected-error-re @below {{the model cannot be fused for sm_75: one thread block would need {{[0-9]+}} KiB of shared memory, of 64}}
// expected-note @below {{--schedule auto takes the general schedule}}
snn.model @many_weights(%in: !snn.seq<1024 x spikes>) -> !snn.seq<128 x f32> {
  %w = snn.param "w" : tensor<1024x128xi32>
  %s = snn.param "s" : tensor<128xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <1024 x spikes>) -> <128 x f32> {
    %y = snn.contract %x[d1] : <1024 x spikes>, %w[d1, d0] : tensor<1024x128xi32> over [1024]
        scale(%s : tensor<128xf32>) headroom(%h : tensor<1xi32>) limbs(1) dp4a -> <128 x f32>
    snn.yield %y : <128 x f32>
  }
  snn.return %out : <128 x f32>
}

// -----

// expected-error-re @below {{the model cannot be fused for sm_75: one thread block would need about {{[0-9]+}} registers a thread, of {{[0-9]+$}}}}
// expected-note @below {{--schedule auto takes the general schedule}}
snn.model @many_neurons(%in: !snn.seq<3000 x spikes>) -> !snn.seq<3000 x spikes> {
  %out = snn.scan (%x = %in : <3000 x spikes>) -> <3000 x spikes> {
    %y = snn.map "c" (%spike = %x : <3000 x spikes>) state(a: %a = 0.0, b: %b = 0.0, c: %c = 0.0)
        -> <3000 x spikes> {
      %i = arith.uitofp %spike : i1 to f32
      %fired = arith.cmpf ogt, %c, %i : f32
      snn.next %fired : i1 state(%i, %a, %b)
    }
    snn.yield %y : <3000 x spikes>
  }
  snn.return %out : <3000 x spikes>
}
