// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-infer-bounds

// A sum that is fed back grows without end.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) carry(%before : <2 x counts>) -> <2 x spikes> {
    // expected-note @+2 {{use an integrator}}
    // expected-error @below {{can give counts above 65535}}
    %sum = snn.map "" (%spike = %x : <2 x spikes>, %b = %before : <2 x counts>) -> <2 x counts> {
      %a = arith.extui %spike : i1 to i32
      %both = arith.addi %a, %b : i32
      snn.next %both : i32
    }
    snn.yield %x : <2 x spikes> carry(%sum : <2 x counts>)
  }
  snn.return %out : <2 x spikes>
}

// -----

// 257 counts of up to 255 just fit.
snn.model @m(%in: !snn.seq<258 x counts>) -> !snn.seq<1 x counts> {
  %out = snn.scan (%x = %in : <258 x counts>) -> <1 x counts> {
    %fits = snn.reduce sum %x[d1] : <258 x counts> over [257] -> <1 x counts>
    // expected-note @+2 {{snn.sum and snn.matmul can give f32 instead}}
    // expected-error @below {{can give counts above 65535}}
    %all = snn.reduce sum %x[d1] : <258 x counts> over [258] -> <1 x counts>
    snn.yield %all : <1 x counts>
  }
  snn.return %out : <1 x counts>
}

// -----

// expected-error @below {{run snn-fuse-scans first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  snn.return %in : <2 x f32>
}
