// RUN: snncc-opt %s --snn-key-parameters | snncc-opt | FileCheck %s

// Ops are numbered through all scans. Each use of a parameter gets a copy, whose key is the op's
// place and the operand's number. A parameter that nothing uses is dropped.
// CHECK-LABEL: @m
// CHECK-NEXT: %[[W:.*]] = snn.param "w" key("0.1") : tensor<2x2xf32> = dense<1.000000e+00>
// CHECK-NEXT: %[[B:.*]] = snn.param "b" key("0.2") : tensor<2xf32> = dense<5.000000e-01>
// CHECK-NEXT: snn.scan
// CHECK-NEXT:   snn.linear %{{.*}}, %[[W]] bias(%[[B]]) {snn.place = 0 : i64}
// CHECK-NEXT:   snn.add {{.*}} {snn.place = 1 : i64}
// CHECK:      %[[AGAIN:.*]] = snn.param "w" key("2.1") : tensor<2x2xf32> = dense<1.000000e+00>
// CHECK-NEXT: snn.scan
// CHECK-NEXT:   snn.linear %{{.*}}, %[[AGAIN]] {snn.place = 2 : i64}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %unused = snn.param "unused" : tensor<2xf32> = dense<0.0>
  %w = snn.param "w" : tensor<2x2xf32> = dense<1.0>
  %b = snn.param "b" : tensor<2xf32> = dense<0.5>
  %hidden = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %i = snn.linear %x, %w bias(%b) : <2 x f32> -> <2 x f32>
    %y = snn.add %x : <2 x f32>, %i : <2 x f32>
    snn.yield %y : <2 x f32>
  }
  %out = snn.scan (%x = %hidden : <2 x f32>) -> <2 x f32> {
    %y = snn.linear %x, %w : <2 x f32> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
