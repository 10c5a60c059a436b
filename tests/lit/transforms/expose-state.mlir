// RUN: snncc-opt %s --snn-expand-neurons --snn-expose-state | FileCheck %s
// RUN: not snncc-opt %s --snn-expose-state 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: must read a cell here; run snn-expand-neurons first

// Nothing reads the spikes, so only the copy is left.
// CHECK-LABEL: @readout
// CHECK-NOT: snn.cell "n"
// CHECK: %[[V:.*]] = snn.cell "n.v (0)" {{.*}} -> <2 x f32> attributes {snn.copy_of = "n"}
// CHECK: snn.next %[[NEW:.*]] : f32 state(%[[NEW]])
// CHECK: snn.yield %[[V]] : <2 x f32>
snn.model @readout(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %s = snn.if "n" %x threshold(1.0) reset(none) : <2 x f32> -> <2 x spikes>
    %v = snn.state "v" of %s : <2 x spikes> -> <2 x f32>
    snn.yield %v : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @recurrent
// CHECK: %[[S:.*]] = snn.cell "n"
// CHECK: %[[V:.*]] = snn.cell "n.v (0)"
// CHECK: snn.yield %[[V]] : <2 x f32> carry(%[[S]] : <2 x spikes>)
snn.model @recurrent(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x spikes>) -> <2 x f32> {
    %i = snn.add %x : <2 x f32>, %before : <2 x spikes>
    %s = snn.if "n" %i threshold(1.0) reset(zero, immediate) : <2 x f32> -> <2 x spikes>
    %v = snn.state "v" of %s : <2 x spikes> -> <2 x f32>
    snn.yield %v : <2 x f32> carry(%s : <2 x spikes>)
  }
  snn.return %out : <2 x f32>
}
