// RUN: snncc-opt %s --snn-expand-neurons --snn-expand-to-core --snn-infer-bounds | snncc-opt \
// RUN:   | FileCheck %s

// An input holds counts up to 255, and a sum adds the bounds of its terms. Only counts have one.
// CHECK-LABEL: @sums
snn.model @sums(%in: !snn.seq<2 x counts>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  // CHECK: carry(%{{.*}} : <2 x counts, bound 2>)
  %out = snn.scan (%x = %in : <2 x counts>) carry(%before : <2 x counts>) -> <2 x f32> {
    // CHECK: "input" %{{.*}} : <2 x counts, bound 255>,
    %a = snn.linear "input" %x, %w : <2 x counts> -> <2 x f32>
    %s = snn.if "n" %a threshold(1.0) reset(zero, immediate) : <2 x f32> -> <2 x spikes>
    // CHECK: "spikes" %{{.*}} : <2 x spikes>,
    %b = snn.linear "spikes" %s, %w : <2 x spikes> -> <2 x f32>
    %twice = snn.add %s : <2 x spikes>, %s : <2 x spikes>
    %sum = snn.add %x : <2 x counts>, %before : <2 x counts>
    // CHECK: "through_a_carry" %{{.*}} : <2 x counts, bound 257>,
    %c = snn.linear "through_a_carry" %sum, %w : <2 x counts> -> <2 x f32>
    // CHECK: "real" %{{.*}} : <2 x f32>,
    %d = snn.linear "real" %c, %w : <2 x f32> -> <2 x f32>
    snn.yield %d : <2 x f32> carry(%twice : <2 x counts>)
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @each_core_op
snn.model @each_core_op(%in: !snn.seq<2x6 x spikes>) -> !snn.seq<2x2 x counts> {
  %d = snn.param "d" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2x6 x spikes>) -> <2x2 x counts> {
    // A sum multiplies the bound by its terms, and a maximum keeps it.
    // CHECK: snn.reduce sum {{.*}} -> <2x2 x counts, bound 3>
    %p = snn.sum_pool %x kernel [3] : <2x6 x spikes> -> <2x2 x counts>
    // CHECK: snn.reduce max {{.*}} -> <2 x counts, bound 3>
    %most = snn.max %p axes [1] : <2x2 x counts> -> <2 x counts>
    // Two terms, each of at most 3 * 3.
    // CHECK: snn.contract {{.*}} -> <2x2 x counts, bound 18>
    %m = snn.matmul %p, %p : <2x2 x counts>, <2x2 x counts> -> <2x2 x counts>
    // CHECK: snn.history {{.*}} -> <2x2 x counts, bound 18>
    %late = snn.delay %m by %d up_to 1 : <2x2 x counts>
    // CHECK: snn.view {{.*}} -> <6 x counts, bound 18>
    %all = snn.concat %most : <2 x counts>, %late : <2x2 x counts> -> <6 x counts>
    // A neuron that fires more than 255 times ends the run.
    // CHECK: snn.map "n" {{.*}} -> <6 x counts, bound 255> attributes {checked}
    %n = snn.if "n" %all threshold(1.0) fire(multi) reset(zero, immediate)
        : <6 x counts> -> <6 x counts>
    snn.yield %late : <2x2 x counts>
  }
  snn.return %out : <2x2 x counts>
}
