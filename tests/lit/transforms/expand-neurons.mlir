// RUN: snncc-opt %s --snn-expand-neurons | FileCheck %s

// Absent terms cost nothing, and a delayed output is a carried frame.
// CHECK-LABEL: @delayed
snn.model @delayed(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x spikes> {
  %beta = snn.param "beta" : tensor<2xf32>
  // CHECK: carry(%[[BEFORE:.*]] : <2 x spikes>)
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x spikes> {
    // CHECK-NEXT: %[[S:.*]] = snn.cell "n" (%[[X:.*]] = %{{.*}} : <2 x f32>) params(%[[A:.*]] = %beta) state(v: %v = 0.0, p: %p = 0.0)
    // CHECK-NEXT: %[[KEPT:.*]] = arith.mulf %[[A]], %v
    // CHECK-NEXT: %[[U:.*]] = arith.addf %[[KEPT]], %[[X]]
    // CHECK-NEXT: %[[TH:.*]] = arith.constant 2.0
    // CHECK-NEXT: %[[DROP:.*]] = arith.mulf %p, %[[TH]]
    // CHECK-NEXT: %[[V:.*]] = arith.subf %[[U]], %[[DROP]]
    // CHECK-NEXT: %[[FIRED:.*]] = arith.cmpf ogt, %[[V]], %[[TH]]
    // CHECK-NEXT: %[[P:.*]] = arith.uitofp %[[FIRED]]
    // CHECK-NEXT: snn.next %[[FIRED]] : i1 state(%[[V]], %[[P]])
    %s = snn.lif "n" %x decay(%beta) threshold(2.0) reset(subtract, delayed) output(previous)
        : <2 x f32> -> <2 x spikes>
    // CHECK: snn.yield %[[BEFORE]] : <2 x spikes> carry(%[[S]] : <2 x spikes>)
    snn.yield %s : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// The pull towards v_leak is computed once, before the scan.
// CHECK-LABEL: @leak
snn.model @leak(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %rest = snn.param "rest" : tensor<2xf32> = dense<[4.0, -8.0]>
  // CHECK: %[[PULL:.*]] = snn.param "rest" key("0.leak") : tensor<2xf32> = dense<[1.000000e+00, -2.000000e+00]>
  // CHECK: snn.scan
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // CHECK: params(%{{.*}} = %[[PULL]]) state(i: %i = 0.0, v: %v = %rest)
    %v = snn.cuba_li "n" %x current_decay(0.5) decay(0.75) v_leak(%rest) : <2 x f32> -> <2 x f32>
    snn.yield %v : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @multi
snn.model @multi(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x counts> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x counts> {
    // CHECK: %[[U:.*]] = arith.addf %v
    // CHECK: %[[Q:.*]] = arith.divf %[[U]]
    // CHECK: %[[POSITIVE:.*]] = arith.maximumf %[[Q]]
    // CHECK: %[[COUNT:.*]] = arith.fptosi %[[POSITIVE]]
    // CHECK: %[[RESET:.*]] = arith.select %{{.*}}, %{{.*}}, %[[U]]
    // CHECK: %[[V:.*]] = arith.maximumf %[[RESET]]
    // CHECK: snn.next %[[COUNT]] : i32 state(%[[V]])
    %s = snn.if "n" %x threshold(0.5) v_min(-1.0) fire(multi) reset(zero, immediate)
        : <2 x f32> -> <2 x counts>
    snn.yield %s : <2 x counts>
  }
  snn.return %out : <2 x counts>
}

// A parameter may be infinite in some weight file, so its code allows for that.
// CHECK-LABEL: @infinite
snn.model @infinite(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x spikes> {
  %th = snn.param "th" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x spikes> {
    // CHECK: params(%[[TH:.*]] = %th) state(v: %v = 0.5)
    // CHECK: %[[SIZE:.*]] = math.absf %[[TH]]
    // CHECK: %[[FINITE:.*]] = arith.cmpf olt, %[[SIZE]]
    // CHECK: %[[DROP:.*]] = arith.select %[[FINITE]], %[[TH]]
    // CHECK: arith.mulf %{{.*}}, %[[DROP]]
    %s = snn.if "n" %x threshold(%th) v_start(0.5) reset(subtract, immediate)
        : <2 x f32> -> <2 x spikes>
    snn.yield %s : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}
