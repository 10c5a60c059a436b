// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-check-source

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{is made by the compiler}}
    %a = snn.layer -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
