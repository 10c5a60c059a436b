// RUN: snncc-opt %s --verify-diagnostics --snn-verify-mma=gpu=sm_53

// The pipeline has the check too, so LLVM never sees such a choice.
// RUN: not snncc-opt %s --snn-form-layers --snn-plan-gpu=gpu=sm_53 --snn-to-gpu 2>&1 | FileCheck %s

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x f32> {
    // CHECK: verify-mma-sm53.mlir:[[@LINE+2]]:10: error: the target has no mma
    // expected-error @below {{the target has no mma m8n8k16 for s8 weights and u8 inputs; the legal choices on sm_53 are plain integer code}}
    %a = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        mma<"m8n8k16", "s8", "u8"> -> <2 x f32>

    // expected-error @below {{the target has no dp4a; the legal choices on sm_53 are plain integer code}}
    %b = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) dp4a -> <2 x f32>
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
