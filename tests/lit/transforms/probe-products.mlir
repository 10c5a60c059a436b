// RUN: snncc-opt %s --snn-add-probes=names=all --snn-expand-to-core --snn-probe-products \
// RUN:   | FileCheck %s

// Of the three inputs, only the carried frame is neither the model's nor a layer's output.
// CHECK: carry(%[[BEFORE:.*]] : <2 x f32>) probes [
// CHECK-SAME: #snn.probe<layer = "first">, #snn.probe<>] ->
// CHECK: %[[FIRST:.*]] = snn.contract "first"
// CHECK: snn.yield %{{.*}} : <2 x f32>, %[[FIRST]] : <2 x f32>, %[[BEFORE]] : <2 x f32> carry
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x f32>) -> <2 x f32> {
    %first = snn.linear "first" %x, %w : <2 x f32> -> <2 x f32>
    %second = snn.linear %first, %w : <2 x f32> -> <2 x f32>
    %back = snn.linear %before, %w : <2 x f32> -> <2 x f32>
    %y = snn.add %second : <2 x f32>, %back : <2 x f32>
    snn.yield %y : <2 x f32> carry(%y : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}
