// RUN: snncc-opt %s --snn-fold-parameters | FileCheck %s

// CHECK-LABEL: @fold
// CHECK-NEXT: %w = snn.param "w" : tensor<1x2xf32> = dense<{{\[\[}}0.000000e+00, 1.000000e+00]]>
// CHECK-NEXT: %tau = snn.param "tau" : tensor<2xf32> = dense<[0.36787945, 1.000000e+00]>
// CHECK-NEXT: snn.scan
snn.model @fold(%in: !snn.seq<1 x f32>) -> !snn.seq<2 x f32> {
  %stored = snn.param "w" : tensor<2x1xf32> = dense<[[-3.0], [7.0]]>
  %clipped = snn.clip %stored to [0.0, 1.0] : tensor<2x1xf32>
  %w = snn.transpose %clipped : tensor<2x1xf32> -> tensor<1x2xf32>

  %tau = snn.param "tau" : tensor<2xf32> = dense<[0.5, 0x7F800000]>
  %minus_dt = arith.constant dense<-0.5> : tensor<2xf32>
  %exponent = arith.divf %minus_dt, %tau : tensor<2xf32>
  %decay = math.exp %exponent : tensor<2xf32>

  %out = snn.scan (%x = %in : <1 x f32>) -> <2 x f32> {
    %i = snn.linear %x, %w : <1 x f32> -> <2 x f32>
    // CHECK: decay(%tau)
    %v = snn.li "n" %i decay(%decay) : <2 x f32> -> <2 x f32>
    snn.yield %v : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
