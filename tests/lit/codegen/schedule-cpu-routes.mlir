// RUN: snncc-opt %s --snn-expand-to-core --snn-infer-bounds --snn-choose-layouts --snn-form-layers \
// RUN:   --snn-schedule-cpu | FileCheck %s

// A layer is routed if each spike or count of one frame goes to one output at most.
// CHECK-LABEL: @routed
snn.model @routed(%in: !snn.seq<2x6 x spikes>) -> !snn.seq<3x2 x spikes> {
  %out = snn.scan (%x = %in : <2x6 x spikes>) -> <3x2 x spikes> {
    // CHECK: routed {{.*}} -> <2x3 x spikes>
    %most = snn.max_pool %x kernel [2] : <2x6 x spikes> -> <2x3 x spikes>
    // This pool has padding, and gaps between its windows.
    // CHECK: routed {{.*}} -> <2x2 x counts, bound 2>
    %gaps = snn.sum_pool %x kernel [2] stride [4] padding [1, 0] : <2x6 x spikes> -> <2x2 x counts>
    // CHECK: routed {{.*}} -> <2 x counts, bound 4>
    %sum = snn.sum %gaps axes [1] : <2x2 x counts> -> <2 x counts>
    // CHECK: routed {{.*}} -> <2x3 x spikes>
    // CHECK-NEXT: snn.view
    %part = snn.slice %x from 3 : <2x6 x spikes> -> <2x3 x spikes>
    // The permute is in place, and the layer copies it into the output's order.
    // CHECK: routed {{.*}} -> <3x2 x spikes>
    %t = snn.permute %part axes [1, 0] : <2x3 x spikes> -> <3x2 x spikes>
    snn.yield %t : <3x2 x spikes>
  }
  snn.return %out : <3x2 x spikes>
}

// CHECK-LABEL: @gathered
snn.model @gathered(%in: !snn.seq<2x6 x counts>) -> !snn.seq<1 x f32> {
  %out = snn.scan (%x = %in : <2x6 x counts>) -> <1 x f32> {
    // Windows that overlap take a count twice.
    // CHECK: snn.layer tile(8) band({{[0-9]+}}) buffers {{.*}} -> <2x5 x counts, bound 510>
    %twice = snn.sum_pool %x kernel [2] stride [1] : <2x6 x counts> -> <2x5 x counts>
    // Routing adds, which gives no maximum of counts.
    // CHECK: snn.layer tile(8) band({{[0-9]+}}) buffers {{.*}} -> <2x3 x counts, bound 255>
    %most = snn.max_pool %x kernel [2] : <2x6 x counts> -> <2x3 x counts>
    // There are two inputs.
    // CHECK: snn.layer tile(8) band({{[0-9]+}}) buffers {{.*}} -> <2x8 x counts, bound 510>
    %both = snn.concat %twice : <2x5 x counts>, %most : <2x3 x counts> -> <2x8 x counts>
    // Reals have no events.
    // CHECK: snn.layer tile(8) band({{[0-9]+}}) buffers {{.*}} -> <2 x f32>
    %reals = snn.sum %both axes [1] : <2x8 x counts> -> <2 x f32>
    // CHECK: snn.layer tile(8) band({{[0-9]+}}) buffers {{.*}} -> <1 x f32>
    %y = snn.slice %reals from 1 : <2 x f32> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}
