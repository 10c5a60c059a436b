// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-schedule-cpu

// expected-error @below {{run snn-form-layers first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.add %x : <2 x f32>, %x : <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
