// What is printed parses to the same, in the custom form and in the generic one.
// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

// CHECK-LABEL: snn.model @parameters(%{{.*}}: !snn.seq<2x3 x counts>) -> !snn.seq<2x3 x counts> weights "p.npz"
snn.model @parameters(%in: !snn.seq<2x3 x counts>) -> !snn.seq<2x3 x counts> weights "p.npz" {
  // CHECK: %w = snn.param "w" : tensor<2x3xf32>{{$}}
  %w = snn.param "w" : tensor<2x3xf32>
  // CHECK: %b = snn.param "b" : tensor<2xf32> = dense<[1.000000e+00, 2.000000e+00]>{{$}}
  %b = snn.param "b" : tensor<2xf32> = dense<[1.0, 2.0]>
  // CHECK: snn.clip %b to [-inf, 1.0e-30] : tensor<2xf32>
  %clipped = snn.clip %b to [-inf, 1.0e-30] : tensor<2xf32>
  // CHECK: snn.transpose %w : tensor<2x3xf32> -> tensor<3x2xf32>
  %transposed = snn.transpose %w : tensor<2x3xf32> -> tensor<3x2xf32>
  snn.return %in : <2x3 x counts>
}

// CHECK-LABEL: @neurons
snn.model @neurons(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %t = snn.param "t" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // CHECK: snn.i "i" %{{.*}} gain(2.0) : <2 x f32> -> <2 x f32>
    %0 = snn.i "i" %x gain(2) : <2 x f32> -> <2 x f32>
    // CHECK: snn.li "li" %{{.*}} decay(0.9) v_leak(-0.1) :
    %1 = snn.li "li" %0 v_leak(-0.1) decay(0.9) : <2 x f32> -> <2 x f32>
    // CHECK: snn.if "if" %{{.*}} threshold(1.0) v_min(-1.0) fire(multi) reset(subtract, immediate) : <2 x f32> -> <2 x counts>
    %2 = snn.if "if" %1 threshold(1.0) fire(multi) reset(subtract, immediate) v_min(-1.0)
        : <2 x f32> -> <2 x counts>
    // CHECK: snn.lif "lif" %{{.*}} decay(%a) threshold(%t) v_reset(0.5) reset(zero, guarded) output(previous) :
    %3 = snn.lif "lif" %2 threshold(%t) decay(%a) fire(gt) reset(zero, guarded) v_reset(0.5)
        output(previous) : <2 x counts> -> <2 x spikes>
    // CHECK: snn.cuba_lif "cuba" %{{.*}} current_decay(%t) current_gain(3.0) decay(%a) threshold(inf) fire(ge)
    %4 = snn.cuba_lif "cuba" %3 current_decay(%t) current_gain(3.0) decay(%a) threshold(inf)
        fire(ge) reset(subtract, delayed) : <2 x spikes> -> <2 x spikes>
    // CHECK: snn.cuba_li "out" %{{.*}} current_decay(0.5) decay(0.25) :
    %5 = snn.cuba_li "out" %4 current_decay(0.5) decay(0.25) : <2 x spikes> -> <2 x f32>
    // CHECK: snn.li "exponents" %{{.*}} decay(0.002) v_leak(-300.0) gain(100.0) v_start(0.25) :
    %6 = snn.li "exponents" %5 decay(2e-3) v_leak(-3e2) gain(1E+2) v_start(2.5e-1)
        : <2 x f32> -> <2 x f32>
    snn.yield %6 : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// CHECK-LABEL: @recurrent_cell
snn.model @recurrent_cell(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %b = snn.param "b" : tensor<2xf32>
  // CHECK: snn.scan (%[[X:.*]] = %{{.*}} : <2 x spikes>) carry(%[[P:.*]] : <2 x spikes>) -> <2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) carry(%p : <2 x spikes>) -> <2 x spikes> {
    // CHECK: %[[BOTH:.*]] = snn.add %[[X]] : <2 x spikes>, %[[P]] : <2 x spikes>
    %both = snn.add %x : <2 x spikes>, %p : <2 x spikes>
    // CHECK: %[[I:.*]] = snn.linear "fc" %[[BOTH]], %w bias(%b) : <2 x counts> -> <2 x f32>
    %i = snn.linear "fc" %both, %w bias(%b) : <2 x counts> -> <2 x f32>
    // CHECK: %[[S:.*]] = snn.cell "c" (%{{.*}} = %[[I]] : <2 x f32>) params(%{{.*}} = %b) state(v: %v = 0.0, u: %u = %b) -> <2 x spikes> {
    %s = snn.cell "c" (%drive = %i : <2 x f32>) params(%limit = %b) state(v: %v = 0.0, u: %u = %b)
        -> <2 x spikes> {
      %fired = arith.cmpf ogt, %v, %limit : f32
      // CHECK: snn.next %{{.*}} : i1 state(%u, %{{.*}})
      snn.next %fired : i1 state(%u, %drive)
    }
    // CHECK: snn.yield %[[S]] : <2 x spikes> carry(%[[S]] : <2 x spikes>)
    snn.yield %s : <2 x spikes> carry(%s : <2 x spikes>)
  }
  snn.return %out : <2 x spikes>
}

// CHECK-LABEL: @scheduled
snn.model @scheduled(%in: !snn.seq<2 x counts>) -> !snn.seq<3 x f32> {
  %w = snn.param "w" : tensor<2x3xi32>
  %s = snn.param "s" : tensor<3xf32>
  %h = snn.param "h" : tensor<1xi32>
  // CHECK: block(64) -> <3 x f32>
  %out = snn.scan (%x = %in : <2 x counts, bound 255>) block(64) -> <3 x f32> {
    // CHECK: snn.loop -> <3 x f32> {
    %y = snn.loop -> <3 x f32> {
      // CHECK: snn.layer tile(8) -> <3 x f32> {
      %layer = snn.layer tile(8) -> <3 x f32> {
        // CHECK: snn.contract %{{.*}}[d1] : <2 x counts, bound 255>, %w[d1, d0] : tensor<2x3xi32> over [2] scale(%s : tensor<3xf32>) bias(%s : tensor<3xf32>) headroom(%h : tensor<1xi32>) limbs(3) -> <3 x f32>
        %i = snn.contract %x[d1] : <2 x counts, bound 255>, %w[d1, d0] : tensor<2x3xi32> over [2]
            scale(%s : tensor<3xf32>) bias(%s : tensor<3xf32>) headroom(%h : tensor<1xi32>) limbs(3)
            -> <3 x f32>
        snn.yield %i : <3 x f32>
      }
      snn.yield %layer : <3 x f32>
    }
    snn.yield %y : <3 x f32>
  }
  snn.return %out : <3 x f32>
}
