// RUN: snncc-opt %s --snn-pin-arithmetic | FileCheck %s

snn.model @pin(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x counts> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x counts> {
    // CHECK: snn.map "c" (%[[U:.*]] = %{{.*}}) state
    %y = snn.map "c" (%u = %x : <2 x f32>) state(v: %v = 0.0, n: %n = 0.0) -> <2 x counts> {
      // CHECK-NEXT: %[[ABOVE:.*]] = arith.cmpf ogt, %[[U]], %v
      // CHECK-NEXT: %[[MAX:.*]] = arith.select %[[ABOVE]], %[[U]], %v
      %max = arith.maximumf %u, %v : f32
      // CHECK-NEXT: arith.fptosi %[[MAX]]
      // CHECK: arith.constant 2147483647
      // CHECK: arith.constant -2147483648
      // CHECK: %[[NAN:.*]] = arith.cmpf uno, %[[MAX]], %[[MAX]]
      // CHECK: %[[COUNT:.*]] = arith.select %[[NAN]], %c0_i32
      %count = arith.fptosi %max : f32 to i32
      // CHECK: %[[WHOLE:.*]] = arith.sitofp %[[COUNT]]
      %whole = arith.sitofp %count : i32 to f32
      // A whole number is never tiny, so only v is flushed.
      // CHECK: %[[SIZE:.*]] = math.absf %[[MAX]]
      // CHECK: %[[LIMIT:.*]] = arith.constant 7.88860905E-31
      // CHECK: %[[TINY:.*]] = arith.cmpf olt, %[[SIZE]], %[[LIMIT]]
      // CHECK: %[[V:.*]] = arith.select %[[TINY]], %{{.*}}, %[[MAX]]
      // CHECK: snn.next %[[COUNT]] : i32 state(%[[V]], %[[WHOLE]])
      snn.next %count : i32 state(%max, %whole)
    }
    snn.yield %y : <2 x counts>
  }
  snn.return %out : <2 x counts>
}
