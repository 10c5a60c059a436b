// The core ops, and the facts that passes add, parse to what is printed, in either form.
// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

// CHECK-LABEL: @ops
snn.model @ops(%in: !snn.seq<4x6 x spikes>) -> !snn.seq<4x6 x spikes> {
  // CHECK: snn.param "p" key("0.1") : tensor<6xf32>
  %p = snn.param "p" key("0.1") : tensor<6xf32>
  %k = snn.param "k" : tensor<6x2x3xf32>
  %ages = snn.param "ages" : tensor<4x6xi32>
  %out = snn.scan (%x = %in : <4x6 x spikes>) -> <4x6 x spikes> {
    // CHECK: snn.map "n" (%[[S:.*]] = %[[X:.*]] : <4x6 x spikes>) params(%{{.*}} = %p : tensor<6xf32>) state(v: %v = 0.5) -> <4x6 x counts> attributes {checked} {
    %0 = snn.map "n" (%s = %x : <4x6 x spikes>) params(%a = %p : tensor<6xf32>) state(v: %v = 0.5)
        -> <4x6 x counts> attributes {checked} {
      // CHECK-NEXT: arith.extui %[[S]] : i1 to i32
      %count = arith.extui %s : i1 to i32
      snn.next %count : i32 state(%a)
    }
    // CHECK: snn.view %[[X]][d1, d0] : <4x6 x spikes> -> <6x4 x spikes, order [1, 0]>
    %1 = snn.view %x[d1, d0] : <4x6 x spikes> -> <6x4 x spikes, order [1, 0]>
    // CHECK: snn.view %[[X]][d0] : <4x6 x spikes>, %{{.*}}[d0 - 24] : <4x6 x counts> -> <48 x counts>
    %2 = snn.view %x[d0] : <4x6 x spikes>, %0[d0 - 24] : <4x6 x counts> -> <48 x counts>
    // CHECK: snn.reduce max %[[X]][d0, d1 * 2 + d2] : <4x6 x spikes> over [2] -> <4x3 x spikes>
    %3 = snn.reduce max %x[d0, d1 * 2 + d2] : <4x6 x spikes> over [2] -> <4x3 x spikes>
    // CHECK: snn.reduce sum %[[X]][d1, d2] : <4x6 x spikes> over [4, 6] -> <1 x counts, bound 24>
    %4 = snn.reduce sum %x[d1, d2] : <4x6 x spikes> over [4, 6] -> <1 x counts, bound 24>
    // CHECK: snn.contract %[[X]][d0, d2] : <4x6 x spikes>, %[[X]][d1, d2] : <4x6 x spikes> over [6] -> <4x4 x counts, bound 6, order [1, 0]>
    %5 = snn.contract %x[d0, d2] : <4x6 x spikes>, %x[d1, d2] : <4x6 x spikes> over [6]
        -> <4x4 x counts, order [1, 0], bound 6>
    // CHECK: snn.contract "c" %[[X]][(d0 floordiv 3) * 2 + d3, d1 + d2] : <4x6 x spikes>, %k[d0, d3, d2] : tensor<6x2x3xf32> over [3, 2] bias(%p : tensor<6xf32>) -> <6x4 x f32>
    %6 = snn.contract "c" %x[d0 floordiv 3 * 2 + d3, d1 + d2] : <4x6 x spikes>,
        %k[d0, d3, d2] : tensor<6x2x3xf32> over [3, 2] bias(%p : tensor<6xf32>) -> <6x4 x f32>
    // CHECK: snn.history %[[X]] steps 2 : <4x6 x spikes> -> <3x4x6 x spikes>
    %7 = snn.history %x steps 2 : <4x6 x spikes> -> <3x4x6 x spikes>
    // CHECK: snn.history %[[X]] steps 2 ages(%ages : tensor<4x6xi32>) : <4x6 x spikes> -> <4x6 x spikes>
    %8 = snn.history %x steps 2 ages(%ages : tensor<4x6xi32>) : <4x6 x spikes> -> <4x6 x spikes>
    snn.yield %x : <4x6 x spikes>
  }
  snn.return %out : <4x6 x spikes>
}

// CHECK-LABEL: @buffers
snn.model @buffers(%in: !snn.seq<2 x counts>) -> !snn.seq<2 x counts> {
  // CHECK: : <2 x counts, bound 255>) block(16) scratch(192) buffers [#snn.buffer<frame 64 at 0>] -> <2 x counts>
  %out = snn.scan (%x = %in : <2 x counts, bound 255>) block(16) scratch(192)
      buffers [#snn.buffer<frame 64 at 0>] -> <2 x counts> {
    // CHECK: snn.layer tile(8) routed buffers [#snn.buffer<lasting 64 at 64>, #snn.buffer<work 32>, #snn.buffer<zeros 32>] -> <2 x counts, bound 255>
    %y = snn.layer tile(8) routed
        buffers [#snn.buffer<lasting 64 at 64>, #snn.buffer<work 32>, #snn.buffer<zeros 32>]
        -> <2 x counts, bound 255> {
      snn.yield %x : <2 x counts, bound 255>
    }
    snn.yield %y : <2 x counts, bound 255>
  }
  snn.return %out : <2 x counts>
}
