// The decisions for a GPU are printed so that they parse to the same, in either form.
// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  // CHECK: block(16) fused<samples = 8, warps = 4> -> <2 x f32>
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) fused<warps = 4, samples = 8> -> <2 x f32> {
    // CHECK: snn.layer weights(registers) -> <2 x f32>
    %a = snn.layer weights(registers) -> <2 x f32> {
      // CHECK: input_bound(1) f16 mma<"m16n8k16", "f16", "f16"> : <2 x spikes>
      %y = snn.int_linear %x, %w scale(%s) limbs(3) input_bound(1) f16 mma<"m16n8k16", "f16", "f16">
          : <2 x spikes> -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    // CHECK: snn.layer weights(shared) -> <2 x f32>
    %b = snn.layer weights(shared) -> <2 x f32> {
      // CHECK: limbs(1) input_bound(1) dp4a : <2 x spikes>
      %y = snn.int_linear %x, %w scale(%s) limbs(1) input_bound(1) dp4a : <2 x spikes> -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
