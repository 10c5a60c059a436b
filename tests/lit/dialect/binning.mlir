// RUN: snncc-opt %s | snncc-opt | FileCheck %s
// RUN: snncc-opt %s --mlir-print-op-generic | snncc-opt | FileCheck %s

// CHECK: binning<step = 0.00390625, steps = 256, channels = 700, clip = 1>
snn.model @audio(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<clip = 1, channels = 700, steps = 256, step = 0.00390625> {
  snn.return %in : <2 x spikes>
}

// CHECK: binning<step = 0.000000001, channels = 2x1>
snn.model @camera(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 1.0e-9, channels = 2x1> {
  snn.return %in : <2 x spikes>
}

// CHECK: binning<step = 2.0>
snn.model @whole(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 2> {
  snn.return %in : <2 x spikes>
}

// CHECK: binning<step = 999999.999999999>
snn.model @longest(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 999999.999999999> {
  snn.return %in : <2 x spikes>
}

// CHECK: binning<step = 1.0, origin = first, unit = ms, polarity = signed>
snn.model @worded(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> binning<polarity = signed, unit = ms, origin = first, step = 1> {
  snn.return %in : <2 x f32>
}

// CHECK: binning<step = 1.0, origin = -500>
snn.model @early(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> binning<step = 1, origin = -500> {
  snn.return %in : <2 x f32>
}

// CHECK: binning<step = 1.0, channels = 640x480, crop = 128x96+0+8>
snn.model @cropped(%in: !snn.seq<3x4 x f32>) -> !snn.seq<3x4 x f32> binning<crop = 128x96+0+8, step = 1, channels = 640x480> {
  snn.return %in : <3x4 x f32>
}
