// RUN: snncc-opt %s --snn-expand-neurons --snn-expand-to-core --snn-choose-layouts \
// RUN:   --snn-form-layers | FileCheck %s

// The product with the input is hoisted out of the loop, and the readout follows it.
// CHECK-LABEL: @recurrent
// CHECK:      %[[FORWARD:.*]] = snn.layer
// CHECK-NEXT:   snn.contract "forward"
// CHECK:      %[[S:.*]] = snn.loop
// CHECK-NEXT:   snn.layer
// CHECK-NEXT:     %[[BACK:.*]] = snn.contract "back"
// CHECK-NEXT:     snn.map "" (%{{.*}} = %[[FORWARD]] : <2 x f32>, %{{.*}} = %[[BACK]] :
// CHECK-NOT:    snn.layer
// CHECK:          snn.map "hidden"
// CHECK:      snn.layer
// CHECK-NEXT:   snn.contract "out" %[[S]]
// CHECK-NEXT:   snn.map "readout"
snn.model @recurrent(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2 x spikes>) carry(%p : <2 x spikes>) -> <2 x f32> {
    %back = snn.linear "back" %p, %w : <2 x spikes> -> <2 x f32>
    %forward = snn.linear "forward" %x, %w : <2 x spikes> -> <2 x f32>
    %i = snn.add %forward : <2 x f32>, %back : <2 x f32>
    %s = snn.if "hidden" %i threshold(1.0) reset(zero, immediate) : <2 x f32> -> <2 x spikes>
    %o = snn.linear "out" %s, %w : <2 x spikes> -> <2 x f32>
    %v = snn.i "readout" %o : <2 x f32> -> <2 x f32>
    snn.yield %v : <2 x f32> carry(%s : <2 x spikes>)
  }
  snn.return %out : <2 x f32>
}

// A carry on no cycle needs no loop: its source just runs first. One carried twice gets a copy.
// CHECK-LABEL: @delays
// CHECK-SAME: {
// CHECK-NEXT: carry(%[[ONCE:.*]] : <2 x f32>, %[[TWICE:.*]] : <2 x f32>)
// CHECK-NEXT: %[[EARLY:.*]] = snn.layer
// CHECK-NEXT:   snn.map "early"
// CHECK:      %[[COPY:.*]] = snn.layer
// CHECK-NEXT:   snn.yield %[[ONCE]]
// CHECK:      snn.layer
// CHECK-NEXT:   snn.map "late" (%{{.*}} = %[[TWICE]] :
// CHECK-NOT:  snn.loop
// CHECK:      carry(%[[EARLY]] : <2 x f32>, %[[COPY]] : <2 x f32>)
snn.model @delays(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) carry(%once : <2 x f32>, %twice : <2 x f32>) -> <2 x f32> {
    %late = snn.i "late" %twice : <2 x f32> -> <2 x f32>
    %early = snn.i "early" %x : <2 x f32> -> <2 x f32>
    snn.yield %late : <2 x f32> carry(%early : <2 x f32>, %once : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}
