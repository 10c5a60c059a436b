// RUN: snncc-opt %s --snn-prepare --snn-isolate-products | FileCheck %s
// RUN: snncc-opt %s --snn-prepare --snn-isolate-products --snn-isolate-products | FileCheck %s

// The input's product is outside the loop. The loop's own stays inside, before its neurons.
// CHECK-LABEL: @recurrent
// CHECK:      %[[FORWARD:.*]] = snn.layer
// CHECK-NEXT:   snn.contract "forward"
// CHECK-NEXT:   snn.yield
// CHECK:      snn.loop
// CHECK-NEXT:   %[[OWN:.*]] = snn.layer
// CHECK-NEXT:     snn.contract "own"
// CHECK-NEXT:     snn.yield
// CHECK:        snn.layer
// CHECK-NEXT:     snn.map "" (%{{.*}} = %[[FORWARD]] : <2 x f32>, %{{.*}} = %[[OWN]] : <2 x f32>)
snn.model @recurrent(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x f32>) -> <2 x f32> {
    %a = snn.linear "forward" %x, %w : <2 x f32> -> <2 x f32>
    %b = snn.linear "own" %before, %w : <2 x f32> -> <2 x f32>
    %y = snn.add %a : <2 x f32>, %b : <2 x f32>
    snn.yield %y : <2 x f32> carry(%y : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @already_alone
// CHECK:      snn.layer
// CHECK-NEXT:   snn.contract
// CHECK-NOT:  snn.layer
snn.model @already_alone(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.linear %x, %w : <2 x f32> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
