// The decisions for a GPU are printed so that they parse to the same, in either form.
// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  // CHECK: block(16) fused<samples = 8, warps = 4> -> <2 x f32>
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) fused<warps = 4, samples = 8> -> <2 x f32> {
    // CHECK: snn.layer weights(registers) -> <2 x f32>
    %a = snn.layer weights(registers) -> <2 x f32> {
      // CHECK: limbs(3) f16 mma<"m16n8k16", "f16", "f16"> -> <2 x f32>
      %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
          scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
          f16 mma<"m16n8k16", "f16", "f16"> -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    // CHECK: snn.layer weights(shared) -> <2 x f32>
    %b = snn.layer weights(shared) -> <2 x f32> {
      // CHECK: limbs(1) dp4a -> <2 x f32>
      %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
          scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(1) dp4a -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
