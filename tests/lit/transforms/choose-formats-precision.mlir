// RUN: snncc-opt %s --snn-expand-to-core -o %t.core
// RUN: snncc-opt %t.core --snn-choose-formats=precision=int8 2>%t | FileCheck %s --check-prefixes=CHECK,INT8
// RUN: FileCheck %s --check-prefixes=WHY,WHY-INT8 <%t
// RUN: snncc-opt %t.core --snn-choose-formats=precision=f16 2>%t | FileCheck %s --check-prefixes=CHECK,F16
// RUN: FileCheck %s --check-prefixes=WHY,WHY-F16 <%t

// int8 takes each neuron's largest weight to 127, and a half to the even integer.
// CHECK-LABEL: @bytes
// INT8: %w = {{.*}} dense<{{\[\[}}127, -127], [2, 4], [-4, 0]]>
// INT8: %w.scale = {{.*}} dense<[1.000000e+00, 3.000000e+00]>
// INT8: snn.contract {{.*}} limbs(1) ->
// WHY-INT8-DAG: remark: bytes: 8-bit integer weights; rounding error 3.0e-03 of the weights' RMS, and at most 1.0e+00 in one weight
snn.model @bytes(%in: !snn.seq<3 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<3x2xf32> = dense<[[127.0, -381.0], [2.5, 12.0], [-3.5, 1.0]]>
  %out = snn.scan (%x = %in : <3 x spikes>) -> <2 x f32> {
    %y = snn.linear "bytes" %x, %w : <3 x spikes> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// f16 keeps 11 bits: 2049 and 2051 are ties that go to 2048 and 2052, at a scale of 2^-11. Neither
// precision gives the outlier a fourth limb.
// CHECK-LABEL: @halves
// F16: %w = {{.*}} dense<{{\[\[}}4194304], [-4202496], [2048], [2048], [2048]]>
// F16: snn.contract {{.*}} limbs(3) f16 ->
// INT8: snn.contract {{.*}} limbs(1) ->
// WHY-F16-DAG: remark: halves: f16 weights; rounding error 4.9e-04 of the weights' RMS, and at most 1.0e+00 in one weight
snn.model @halves(%in: !snn.seq<5 x spikes>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<5x1xf32> = dense<[[2049.0], [-2051.0], [1.0], [1.0], [1.0]]>
  %out = snn.scan (%x = %in : <5 x spikes>) -> <1 x f32> {
    %y = snn.linear "halves" %x, %w : <5 x spikes> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}

// CHECK-LABEL: @real_input
// CHECK: dense<1.000000e-01>
// CHECK: snn.contract {{.*}} : tensor<1x1xf32> over [1] ->
// WHY-DAG: remark: w: f32 weights, as its input is real; no rounding error
snn.model @real_input(%in: !snn.seq<1 x f32>) -> !snn.seq<1 x f32> {
  %w = snn.param "w" : tensor<1x1xf32> = dense<0.1>
  %out = snn.scan (%x = %in : <1 x f32>) -> <1 x f32> {
    %y = snn.linear %x, %w : <1 x f32> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}
