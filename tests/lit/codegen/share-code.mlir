// RUN: snncc-opt %s --snn-prepare --snn-to-cpu | FileCheck %s --implicit-check-not=snn.particular

// The three layers call one function, each with its own offsets.
// CHECK-LABEL: llvm.func @advance(
// CHECK: llvm.call @[[LAYER:advance.[0-9]+]](
// CHECK: llvm.call @[[LAYER]](
// CHECK: llvm.call @[[LAYER]](
// CHECK: llvm.func internal @[[LAYER]](
// CHECK-NOT: llvm.func
snn.model @chain(%in: !snn.seq<8 x spikes>) -> !snn.seq<8 x spikes> {
  %w = snn.param "w" : tensor<8x8xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <8 x spikes>) -> <8 x spikes> {
    %i0 = snn.linear %x, %w : <8 x spikes> -> <8 x f32>
    %s0 = snn.lif "s0" %i0 decay(0.5) threshold(1.0) reset(zero, immediate) : <8 x f32> -> <8 x spikes>
    %i1 = snn.linear %s0, %w : <8 x spikes> -> <8 x f32>
    %s1 = snn.lif "s1" %i1 decay(0.5) threshold(1.0) reset(zero, immediate) : <8 x f32> -> <8 x spikes>
    %i2 = snn.linear %s1, %w : <8 x spikes> -> <8 x f32>
    %s2 = snn.lif "s2" %i2 decay(0.5) threshold(1.0) reset(zero, immediate) : <8 x f32> -> <8 x spikes>
    snn.yield %s2 : <8 x spikes>
  }
  snn.return %out : <8 x spikes>
}
