// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

// CHECK: inputs {image = !snn.frame<2x5x5 x spikes>, pulse = !snn.frame<1 x spikes>} {
snn.model @connections(%in: !snn.seq<51 x spikes>) -> !snn.seq<19 x f32>
    inputs {pulse = !snn.frame<1 x spikes>, image = !snn.frame<2x5x5 x spikes>} {
  %k = snn.param "k" : tensor<4x1x2x2xf32>
  %b = snn.param "b" : tensor<4xf32>
  %d = snn.param "d" : tensor<16xf32>
  %w = snn.param "w" : tensor<16x3xf32>
  %out = snn.scan (%x = %in : <51 x spikes>) -> <19 x f32> {
    // CHECK: snn.slice %{{.*}} from 0 : <51 x spikes> -> <2x5x5 x spikes>
    %image = snn.slice %x from 0 : <51 x spikes> -> <2x5x5 x spikes>
    // CHECK: snn.conv "c" %{{.*}}, %k bias(%b) padding [0, 0, 1, 1] dilation [2, 2] : <2x5x5 x spikes>, tensor<4x1x2x2xf32> -> <4x4x4 x f32>
    %i = snn.conv "c" %image, %k bias(%b) dilation [2, 2] padding [0, 0, 1, 1]
        : <2x5x5 x spikes>, tensor<4x1x2x2xf32> -> <4x4x4 x f32>
    // CHECK: snn.alif "n" {{.*}} adapt_decay(0.9) adapt_gain(0.1) reset
    %s = snn.alif "n" %i decay(0.5) threshold(1.0) adapt_gain(0.1) adapt_decay(0.9)
        reset(zero, immediate) : <4x4x4 x f32> -> <4x4x4 x spikes>
    // CHECK: snn.sum_pool %{{.*}} kernel [2, 2] : <4x4x4 x spikes> -> <4x2x2 x counts>
    %p = snn.sum_pool %s kernel [2, 2] : <4x4x4 x spikes> -> <4x2x2 x counts>
    // CHECK: snn.channels_last %{{.*}} : <4x2x2 x counts> -> <2x2x4 x counts>
    %last = snn.channels_last %p : <4x2x2 x counts> -> <2x2x4 x counts>
    // CHECK: snn.reshape %{{.*}} : <2x2x4 x counts> -> <16 x counts>
    %flat = snn.reshape %last : <2x2x4 x counts> -> <16 x counts>
    // CHECK: snn.delay %{{.*}} by %d up_to 3 : <16 x counts>
    %late = snn.delay %flat by %d up_to 3 : <16 x counts>
    // CHECK: snn.delayed_linear %{{.*}}, %w by %w up_to 2 : <16 x counts> -> <3 x f32>
    %y = snn.delayed_linear %late, %w by %w up_to 2 : <16 x counts> -> <3 x f32>
    // CHECK: snn.concat %{{.*}} : <16 x counts>, %{{.*}} : <3 x f32> -> <19 x f32>
    %all = snn.concat %late : <16 x counts>, %y : <3 x f32> -> <19 x f32>
    snn.yield %all : <19 x f32>
  }
  snn.return %out : <19 x f32>
}
