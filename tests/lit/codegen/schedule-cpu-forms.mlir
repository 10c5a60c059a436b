// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=avx2 | FileCheck %s
// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=neon | FileCheck %s

// Long delays take lists of synapses, and their history makes no frame.
// CHECK-LABEL: @delays
// CHECK: snn.layer tile(8) implicit -> <26x64 x spikes>
// CHECK: snn.layer {{.*}} synapses buffers {{.*}} -> <64 x f32>
snn.model @delays(%in: !snn.seq<64 x spikes>) -> !snn.seq<64 x f32> {
  %w = snn.param "w" : tensor<64x64xf32> = dense<0.5>
  %d = snn.param "d" : tensor<64x64xf32> = dense<3.0>
  %out = snn.scan (%x = %in : <64 x spikes>) -> <64 x f32> {
    %y = snn.delayed_linear %x, %w by %d up_to 25 : <64 x spikes> -> <64 x f32>
    snn.yield %y : <64 x f32>
  }
  snn.return %out : <64 x f32>
}

// With so few delays, whole rows cost less.
// CHECK-LABEL: @short_delays
// CHECK-NOT: {{implicit|synapses}}
snn.model @short_delays(%in: !snn.seq<64 x spikes>) -> !snn.seq<64 x f32> {
  %w = snn.param "w" : tensor<64x64xf32> = dense<0.5>
  %d = snn.param "d" : tensor<64x64xf32> = dense<1.0>
  %out = snn.scan (%x = %in : <64 x spikes>) -> <64 x f32> {
    %y = snn.delayed_linear %x, %w by %d up_to 1 : <64 x spikes> -> <64 x f32>
    snn.yield %y : <64 x f32>
  }
  snn.return %out : <64 x f32>
}

// A matrix of reals leaves its neurons, and goes first.
// CHECK-LABEL: @still
// CHECK: snn.layer {{.*}} encodes panel<rows = 6, columns = 16, lanes = 8> buffers [#snn.buffer<lasting
// CHECK-NOT: encodes
// CHECK: snn.map "y"
snn.model @still(%in: !snn.seq<100 x f32>) -> !snn.seq<48 x spikes> {
  %w = snn.param "w" : tensor<100x48xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <100 x f32>) -> <48 x spikes> {
    %i = snn.linear %x, %w : <100 x f32> -> <48 x f32>
    %y = snn.lif "y" %i decay(0.5) threshold(1.0) reset(zero, immediate)
        : <48 x f32> -> <48 x spikes>
    snn.yield %y : <48 x spikes>
  }
  snn.return %out : <48 x spikes>
}

// A band of a large frame is whole windows of its pool: 12 rows of 192 pixels of 16 channels.
// CHECK-LABEL: @camera
// CHECK: snn.layer tile(16) band(36864) shared quiet buffers
// CHECK: snn.layer tile(16) lanes(16) joined buffers
snn.model @camera(%in: !snn.seq<2x128x192 x counts>) -> !snn.seq<16x32x48 x counts> {
  %w = snn.param "w" : tensor<16x2x3x3xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <2x128x192 x counts>) -> <16x32x48 x counts> {
    %i = snn.conv %x, %w padding [1, 1]
        : <2x128x192 x counts>, tensor<16x2x3x3xf32> -> <16x128x192 x f32>
    %s = snn.lif "s" %i decay(0.5) threshold(1.0) reset(zero, immediate)
        : <16x128x192 x f32> -> <16x128x192 x spikes>
    %y = snn.sum_pool %s kernel [4, 4] : <16x128x192 x spikes> -> <16x32x48 x counts>
    snn.yield %y : <16x32x48 x counts>
  }
  snn.return %out : <16x32x48 x counts>
}

// Many channels gather, if their input has its channels last.
// CHECK-LABEL: @wide
// CHECK-NOT: gather
// CHECK: snn.map "s"
// CHECK: snn.layer {{.*}} panel<rows = 1, {{.*}}> gather({{[0-9]+}})
snn.model @wide(%in: !snn.seq<2x8x8 x spikes>) -> !snn.seq<64x6x6 x spikes> {
  %w = snn.param "w" : tensor<64x2x1x1xf32> = dense<0.5>
  %k = snn.param "k" : tensor<64x64x3x3xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <2x8x8 x spikes>) -> <64x6x6 x spikes> {
    %i = snn.conv %x, %w : <2x8x8 x spikes>, tensor<64x2x1x1xf32> -> <64x8x8 x f32>
    %s = snn.lif "s" %i decay(0.5) threshold(1.0) reset(zero, immediate)
        : <64x8x8 x f32> -> <64x8x8 x spikes>
    %j = snn.conv %s, %k : <64x8x8 x spikes>, tensor<64x64x3x3xf32> -> <64x6x6 x f32>
    %y = snn.lif "y" %j decay(0.5) threshold(1.0) reset(zero, immediate)
        : <64x6x6 x f32> -> <64x6x6 x spikes>
    snn.yield %y : <64x6x6 x spikes>
  }
  snn.return %out : <64x6x6 x spikes>
}
