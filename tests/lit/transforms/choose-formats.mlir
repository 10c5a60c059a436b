// RUN: snncc-opt %s --snn-key-parameters --snn-expand-to-core --snn-infer-bounds --snn-choose-formats \
// RUN:   | FileCheck %s

// Each neuron has its own scale: 2^-22, 2^-23 and, without weights, 1. Halves round to even.
// CHECK-LABEL: @scales
// CHECK-NEXT: %w = snn.param "w" key("0.1") : tensor<3x3xi32> = dense<{{\[\[}}4194304, 6291456, 0], [-4194304, 838861, 0], [2, 0, 0]]>
// CHECK-NEXT: %w.scale = snn.param "w.scale" key("0.scale") : tensor<3xf32> = dense<[2.38418579E-7, 1.1920929E-7, 1.000000e+00]>
// CHECK: snn.contract "fc" %{{.*}} : <3 x spikes>, %w[d1, d0] {{.*}} scale(%w.scale : tensor<3xf32>) {{.*}} limbs(3)
snn.model @scales(%in: !snn.seq<3 x spikes>) -> !snn.seq<3 x f32> {
  %w = snn.param "w" : tensor<3x3xf32> = dense<[[1.0, 0.75, 0.0], [-1.0, 0.1, 0.0], [0x35200000, 0.0, 0.0]]>
  %out = snn.scan (%x = %in : <3 x spikes>) -> <3 x f32> {
    %y = snn.linear "fc" %x, %w : <3 x spikes> -> <3 x f32>
    snn.yield %y : <3 x f32>
  }
  snn.return %out : <3 x f32>
}

// CHECK-LABEL: @outlier
// CHECK: dense<{{\[\[}}4194304], [4194304], [1077936128]]>
// CHECK: limbs(4)
snn.model @outlier(%in: !snn.seq<3 x spikes>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<3x1xf32> = dense<[[1.0], [1.0], [257.0]]>
  %out = snn.scan (%x = %in : <3 x spikes>) -> <1 x f32> {
    %y = snn.linear %x, %w : <3 x spikes> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}

// 2^31 is 512 times the weight -1.0, so 511 counts always fit.
// CHECK-LABEL: @headroom
// CHECK: %w.headroom = snn.param "w.headroom" key("0.headroom") : tensor<1xi32> = dense<511>
// CHECK: headroom(%w.headroom : tensor<1xi32>) limbs(3)
snn.model @headroom(%in: !snn.seq<4 x counts>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<4x1xf32> = dense<[[-1.0], [-1.0], [-1.0], [1.0]]>
  %out = snn.scan (%x = %in : <4 x counts>) -> <1 x f32> {
    %y = snn.linear %x, %w : <4 x counts> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}

// CHECK-LABEL: @real_input
// CHECK: snn.contract {{.*}} : tensor<1x1xf32> over [1] {snn.place
snn.model @real_input(%in: !snn.seq<1 x f32>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<1x1xf32> = dense<0.1>
  %out = snn.scan (%x = %in : <1 x f32>) -> <1 x f32> {
    %y = snn.linear %x, %w : <1 x f32> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}
