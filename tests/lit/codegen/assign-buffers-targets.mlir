// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu --snn-assign-buffers \
// RUN:   | FileCheck %s --check-prefix=CPU --implicit-check-not=lasting
// RUN: snncc-opt %s --snn-prepare --snn-plan-gpu='gpu=sm_86 general' --snn-assign-buffers \
// RUN:   | FileCheck %s --check-prefix=GPU --implicit-check-not=lasting

// On a CPU, a convolution adds into zeros, and the readout takes the place of the input.
// CPU: snn.scan {{.*}} buffers [#snn.buffer<frame {{[0-9]+}} at 0>]
// CPU: snn.layer {{.*}} #snn.buffer<zeros {{[0-9]+ at [0-9]+}}>] -> <8x2 x spikes
// CPU: snn.layer {{.*}} buffers [#snn.buffer<frame {{[0-9]+}} at 0>] -> <1 x f32>

// A GPU restores a carried frame before the first layer and keeps it after the last, so that frame
// alone is lasting.
// GPU: snn.layer buffers [#snn.buffer<lasting {{[0-9]+ at [0-9]+}}>] -> <8x2 x spikes
snn.model @m(%in: !snn.seq<64x2 x counts>) -> !snn.seq<1 x f32> {
  %k = snn.param "k" : tensor<8x64x1xf32> = dense<0.25>
  %w = snn.param "w" : tensor<16x1xf32> = dense<0.25>
  %out = snn.scan (%x = %in : <64x2 x counts>) -> <1 x f32> {
    %i = snn.conv %x, %k : <64x2 x counts>, tensor<8x64x1xf32> -> <8x2 x f32>
    %s = snn.if "n" %i threshold(1.0) reset(zero, immediate) output(previous)
        : <8x2 x f32> -> <8x2 x spikes>
    %flat = snn.reshape %s : <8x2 x spikes> -> <16 x spikes>
    %y = snn.linear %flat, %w : <16 x spikes> -> <1 x f32>
    snn.yield %y : <1 x f32>
  }
  snn.return %out : <1 x f32>
}
