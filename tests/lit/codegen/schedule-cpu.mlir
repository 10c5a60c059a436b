// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=avx2 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=baseline | FileCheck %s --check-prefixes=CHECK,BASELINE
// RUN: snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=avx512 | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: not snncc-opt %s --snn-prepare --snn-schedule-cpu=isa=mmx 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: there is no instruction set 'mmx'

// 149 neurons take three tiles of 56 rather than three of 64.
// CHECK-LABEL: @odd_size
// CHECK: block(256)
// AVX2: snn.layer tile(56)
// BASELINE: snn.layer tile(32)
// AVX512: snn.layer tile(80) lanes(16)
snn.model @odd_size(%in: !snn.seq<149 x spikes>) -> !snn.seq<149 x f32> {
  %out = snn.scan (%x = %in : <149 x spikes>) -> <149 x f32> {
    %v = snn.i "n" %x : <149 x spikes> -> <149 x f32>
    snn.yield %v : <149 x f32>
  }
  snn.return %out : <149 x f32>
}

// Wide frames take a shorter block.
// CHECK-LABEL: @wide
// CHECK: block(32)
snn.model @wide(%in: !snn.seq<1000 x f32>) -> !snn.seq<1000 x f32> {
  %out = snn.scan (%x = %in : <1000 x f32>) -> <1000 x f32> {
    %v = snn.i "n" %x : <1000 x f32> -> <1000 x f32>
    snn.yield %v : <1000 x f32>
  }
  snn.return %out : <1000 x f32>
}

// Small weights get tables. Large ones would take too much memory.
// CHECK-LABEL: @tables
// CHECK: snn.layer tile({{.*}}) lookup(6) buffers {{.*}} -> <64 x spikes>
// CHECK: snn.layer tile({{.*}}) band({{[0-9]+}}) buffers {{.*}} -> <8192 x f32>
snn.model @tables(%in: !snn.seq<64 x spikes>) -> !snn.seq<8192 x f32> {
  %small = snn.param "small" : tensor<64x64xf32> = dense<0.5>
  %large = snn.param "large" : tensor<64x8192xf32> = dense<0.5>
  %out = snn.scan (%x = %in : <64 x spikes>) -> <8192 x f32> {
    %i = snn.linear %x, %small : <64 x spikes> -> <64 x f32>
    %s = snn.if "n" %i threshold(1.0) reset(zero, immediate) : <64 x f32> -> <64 x spikes>
    %j = snn.linear %s, %large : <64 x spikes> -> <8192 x f32>
    snn.yield %j : <8192 x f32>
  }
  snn.return %out : <8192 x f32>
}
