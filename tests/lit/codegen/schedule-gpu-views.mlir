// RUN: snncc-opt %s --snn-prepare --snn-plan-gpu=gpu=sm_86 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY <%t

// An op that gathers is one more layer of a fused kernel.
// CHECK-LABEL: @slice
// CHECK:      snn.scan {{.*}} fused<
// CHECK-NEXT:   %[[PART:.*]] = snn.layer
// CHECK-NEXT:     snn.view %{{.*}}[d0 + 6]
// CHECK:        snn.layer weights(registers)
// CHECK-NEXT:     snn.contract %[[PART]]
snn.model @slice(%in: !snn.seq<70 x spikes>) -> !snn.seq<16 x f32> {
  %w = snn.param "w" : tensor<64x16xf32> = dense<0.25>
  %out = snn.scan (%x = %in : <70 x spikes>) -> <16 x f32> {
    %part = snn.slice %x from 6 : <70 x spikes> -> <64 x spikes>
    %y = snn.linear %part, %w : <64 x spikes> -> <16 x f32>
    snn.yield %y : <16 x f32>
  }
  snn.return %out : <16 x f32>
}

// A matrix for each token is not.
// CHECK-LABEL: @tokens
// CHECK-NOT: fused
// WHY: remark: general, a kernel for each layer: the fused kernel has no convolutions, no matrices for each token
snn.model @tokens(%in: !snn.seq<2x64 x spikes>) -> !snn.seq<2x16 x f32> {
  %w = snn.param "w" : tensor<64x16xf32> = dense<0.25>
  %out = snn.scan (%x = %in : <2x64 x spikes>) -> <2x16 x f32> {
    %y = snn.linear %x, %w : <2x64 x spikes> -> <2x16 x f32>
    snn.yield %y : <2x16 x f32>
  }
  snn.return %out : <2x16 x f32>
}
