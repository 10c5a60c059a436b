// RUN: snncc-opt %s --snn-select-mma=gpu=sm_86 2>%t | FileCheck %s --check-prefixes=CHECK,SM80
// RUN: FileCheck %s --check-prefix=WHY86 <%t
// RUN: snncc-opt %s --snn-select-mma=gpu=sm_80 | FileCheck %s --check-prefixes=CHECK,SM80
// RUN: snncc-opt %s --snn-select-mma=gpu=sm_75 | FileCheck %s --check-prefixes=CHECK,SM75
// RUN: snncc-opt %s --snn-select-mma=gpu=sm_72 2>%t | FileCheck %s --check-prefixes=CHECK,DP4A
// RUN: FileCheck %s --check-prefix=WHY72 <%t
// RUN: snncc-opt %s --snn-select-mma=gpu=sm_62 2>%t | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: FileCheck %s --check-prefix=WHY62 <%t
// RUN: not snncc-opt %s --snn-select-mma=gpu=sm_35 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// WHY86: remark: exact: mma m16n8k32 (s8 x u8), the largest that sm_86 has
// WHY72: remark: exact: dp4a, as sm_72 has no suitable mma
// WHY62: remark: exact: plain integer code, as sm_62 has no suitable mma and no dp4a
// UNKNOWN: error: there is no GPU target 'sm_35'

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x f32> {
    // SM80:  "exact" {{.*}} limbs(3) mma<"m16n8k32", "s8", "u8"> ->
    // SM75:  "exact" {{.*}} limbs(3) mma<"m8n8k16", "s8", "u8"> ->
    // DP4A:  "exact" {{.*}} limbs(3) dp4a ->
    // PLAIN: "exact" {{.*}} limbs(3) ->
    %a = snn.contract "exact" %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) -> <2 x f32>

    // SM80:  "half" {{.*}} f16 mma<"m16n8k16", "f16", "f16"> ->
    // SM75:  "half" {{.*}} f16 mma<"m16n8k8", "f16", "f16"> ->
    // DP4A:  "half" {{.*}} f16 dp4a ->
    // PLAIN: "half" {{.*}} f16 ->
    %b = snn.contract "half" %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) f16 -> <2 x f32>

    // A choice is kept, legal or not: snn-verify-mma judges it.
    // CHECK: "forced" {{.*}} mma<"m16n8k16", "s8", "u8"> ->
    %c = snn.contract "forced" %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3)
        mma<"m16n8k16", "s8", "u8"> -> <2 x f32>
    // CHECK: "scalar" {{.*}} limbs(3) dp4a ->
    %d = snn.contract "scalar" %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) dp4a -> <2 x f32>
    snn.yield %a : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
