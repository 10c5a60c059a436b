// RUN: snncc-opt %s --snn-fuse-scans | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[OUT:.*]] = snn.scan (%[[X:.*]] = %{{.*}} : <2 x f32>) carry(%[[BEFORE:[^ ]*]] : <2 x f32>) ->
// CHECK-NEXT:   %[[A:.*]] = snn.i "first" %[[X]]
// CHECK-NEXT:   %[[SUM:.*]] = snn.add %[[A]] : <2 x f32>, %[[X]] : <2 x f32>, %[[BEFORE]]
// CHECK-NEXT:   snn.yield %[[SUM]] : <2 x f32> carry(%[[SUM]] : <2 x f32>)
// CHECK-NEXT: }
// CHECK-NEXT: snn.return %[[OUT]]
snn.model @chain(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %gain = snn.param "only_for_the_unused" : tensor<2xf32>
  %used, %unused = snn.scan (%x = %in : <2 x f32>) carry(%p : <2 x f32>) -> <2 x f32>, <2 x f32> {
    %a = snn.i "first" %x : <2 x f32> -> <2 x f32>
    %b = snn.i "unused" %p gain(%gain) : <2 x f32> -> <2 x f32>
    snn.yield %a : <2 x f32>, %b : <2 x f32> carry(%b : <2 x f32>)
  }
  %out = snn.scan (%a = %used : <2 x f32>, %skip = %in : <2 x f32>) carry(%p : <2 x f32>) -> <2 x f32> {
    %sum = snn.add %a : <2 x f32>, %skip : <2 x f32>, %p : <2 x f32>
    snn.yield %sum : <2 x f32> carry(%sum : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @no_scan
// CHECK-NEXT: snn.scan (%[[X:.*]] = %{{.*}})
// CHECK-NEXT:   snn.yield %[[X]]
snn.model @no_scan(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  snn.return %in : <2 x spikes>
}
