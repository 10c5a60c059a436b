// RUN: snncc-opt %s --snn-expand-neurons --snn-add-probes=names=pool,a.lif,a.lif.v | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --snn-expand-neurons --snn-add-probes=names=a.lif.v,conv --snn-expand-to-core \
// RUN:   --snn-choose-layouts | FileCheck %s --check-prefix=CORE

// A layer's state comes before its output. A delayed output is the carried frame.
// CHECK: snn.scan {{.*}} carry(%[[LATE:.*]] : <2x1x2 x spikes>) probes [
// CHECK-SAME: #snn.probe<layer = "a.lif", variable = "v", neurons = true>,
// CHECK-SAME: #snn.probe<layer = "a.lif", neurons = true>,
// CHECK-SAME: #snn.probe<layer = "pool", divisor = 2>]
// CHECK: snn.cell "a.lif" (%{{.*}} = %[[I:.*]] : <2x1x2 x f32>)
// CHECK: %[[V:.*]] = snn.cell "a.lif.v (probe)" (%{{.*}} = %[[I]] : {{.*}} -> <2x1x2 x f32> attributes {snn.copy_of = "a.lif"}
// CHECK: snn.next %[[NEW:.*]] : f32 state(%[[NEW]],
// CHECK: %[[POOL:.*]] = snn.sum_pool
// CHECK: snn.yield %[[POOL]] : <2x1x1 x counts>, %[[V]] : <2x1x2 x f32>, %[[LATE]] : <2x1x2 x spikes>, %[[POOL]]

// Probed images are copied into row-major order, and a cell's copy shares its parameter.
// CORE: %[[BETA:.*]] = snn.param "beta"
// CORE-NOT: snn.param "beta"
// CORE: probes [#snn.probe<layer = "conv">,
// CORE: %[[CONV:.*]] = snn.contract "conv" {{.*}} -> <2x1x2 x f32, order [2, 1, 0]>
// CORE: snn.map "a.lif" {{.*}} = %[[BETA]])
// CORE: snn.map "a.lif.v (probe)" {{.*}} = %[[BETA]])
// CORE: %[[COPY:.*]] = snn.view %[[CONV]][d0, d1, d2] : {{.*}} -> <2x1x2 x f32>
// CORE: snn.yield %{{.*}} : <2x1x1 x counts>, %[[COPY]] : <2x1x2 x f32>,
snn.model @m(%in: !snn.seq<1x1x2 x spikes>) -> !snn.seq<2x1x1 x counts> {
  %w = snn.param "w" : tensor<2x1x1x1xf32> = dense<1.0>
  %beta = snn.param "beta" : tensor<2x1x2xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <1x1x2 x spikes>) -> <2x1x1 x counts> {
    %i = snn.conv "conv" %x, %w : <1x1x2 x spikes>, tensor<2x1x1x1xf32> -> <2x1x2 x f32>
    %s = snn.lif "a.lif" %i decay(%beta) threshold(1.0) reset(subtract, delayed) output(previous)
        : <2x1x2 x f32> -> <2x1x2 x spikes>
    %p = snn.sum_pool %s kernel [1, 2] {snn.label = #snn.label<name = "pool", divisor = 2>}
        : <2x1x2 x spikes> -> <2x1x1 x counts>
    snn.yield %p : <2x1x1 x counts>
  }
  snn.return %out : <2x1x1 x counts>
}
