// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=avx2 | FileCheck %s

// Neurons without a leak come to rest, and pooling only moves their events.
// CHECK-LABEL: @rests
// CHECK: snn.layer tile(24) sparse buffers {{.*}} -> <48x4x4 x spikes, order [1, 2, 0]>
// CHECK: snn.layer tile({{.*}}) routed buffers {{.*}} -> <48x2x2 x counts, bound 4, order [1, 2, 0]>
snn.model @rests(%in: !snn.seq<1x4x4 x spikes>) -> !snn.seq<2 x f32> {
  %k = snn.param "k" : tensor<48x1x1x1xf32> = dense<0.5>
  %w = snn.param "w" : tensor<192x2xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <1x4x4 x spikes>) -> <2 x f32> {
    %c = snn.conv %x, %k : <1x4x4 x spikes>, tensor<48x1x1x1xf32> -> <48x4x4 x f32>
    %s = snn.if "n" %c threshold(1.0) reset(zero, immediate) : <48x4x4 x f32> -> <48x4x4 x spikes>
    %p = snn.sum_pool %s kernel [2, 2] : <48x4x4 x spikes> -> <48x2x2 x counts>
    %f = snn.reshape %p : <48x2x2 x counts> -> <192 x counts>
    %y = snn.linear %f, %w : <192 x counts> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// Leaky ones do not, and overlapping pools take a spike twice.
// CHECK-LABEL: @leaks
// CHECK-NOT: {{sparse|routed}}
// CHECK: snn.reduce sum
snn.model @leaks(%in: !snn.seq<1x4x4 x spikes>) -> !snn.seq<8x2x2 x counts> {
  %k = snn.param "k" : tensor<8x1x1x1xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <1x4x4 x spikes>) -> <8x2x2 x counts> {
    %c = snn.conv %x, %k : <1x4x4 x spikes>, tensor<8x1x1x1xf32> -> <8x4x4 x f32>
    %s = snn.lif "n" %c decay(0.5) threshold(1.0) reset(zero, immediate)
        : <8x4x4 x f32> -> <8x4x4 x spikes>
    %p = snn.sum_pool %s kernel [3, 3] stride [1, 1] : <8x4x4 x spikes> -> <8x2x2 x counts>
    snn.yield %p : <8x2x2 x counts>
  }
  snn.return %out : <8x2x2 x counts>
}
