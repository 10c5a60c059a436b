// RUN: snncc-opt %s --snn-infer-bounds | FileCheck %s

snn.model @bounds(%in: !snn.seq<2 x counts>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x counts>) carry(%before : <2 x counts>) -> <2 x f32> {
    // CHECK: "input" {{.*}} input_bound(255)
    %a = snn.linear "input" %x, %w : <2 x counts> -> <2 x f32>
    %s = snn.if "n" %a threshold(1.0) reset(zero, immediate) : <2 x f32> -> <2 x spikes>
    // CHECK: "spikes" {{.*}} input_bound(1)
    %b = snn.linear "spikes" %s, %w : <2 x spikes> -> <2 x f32>
    %twice = snn.add %s : <2 x spikes>, %s : <2 x spikes>
    %sum = snn.add %x : <2 x counts>, %before : <2 x counts>
    // CHECK: "through_a_carry" {{.*}} input_bound(257)
    %c = snn.linear "through_a_carry" %sum, %w : <2 x counts> -> <2 x f32>
    // CHECK: "real" %{{.*}}, %w :
    %d = snn.linear "real" %c, %w : <2 x f32> -> <2 x f32>
    snn.yield %d : <2 x f32> carry(%twice : <2 x counts>)
  }
  snn.return %out : <2 x f32>
}
