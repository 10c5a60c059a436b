// RUN: snncc-opt %s --verify-diagnostics --snn-verify-mma=gpu=sm_86

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x f32> {
    // This is other stacks' "mma16816 data type not supported": no GPU multiplies u8 by f16.
    // expected-error @below {{the target has no mma m16n8k16 for f16 weights and u8 inputs; the legal choices on sm_86 are m8n8k16 (s8 x u8), m16n8k16 (s8 x u8), m16n8k32 (s8 x u8), m16n8k8 (f16 x f16), m16n8k16 (f16 x f16), dp4a, plain integer code}}
    %a = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        f16 mma<"m16n8k16", "f16", "u8"> -> <2 x f32>

    // expected-error @below {{these weights are not rounded to f16; the legal choices on sm_86 are m8n8k16 (s8 x u8), m16n8k16 (s8 x u8), m16n8k32 (s8 x u8), dp4a, plain integer code}}
    %b = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        mma<"m16n8k16", "f16", "f16"> -> <2 x f32>

    // expected-error @below {{the target has no mma m16n8k32 for f16 weights and f16 inputs}}
    %c = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        f16 mma<"m16n8k32", "f16", "f16"> -> <2 x f32>

    // These are legal.
    %d = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        f16 mma<"m16n8k16", "f16", "f16"> -> <2 x f32>
    %e = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        f16 mma<"m16n8k32", "s8", "u8"> -> <2 x f32>
    %f = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) dp4a -> <2 x f32>
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
