// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-infer-bounds

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) carry(%before : <2 x counts>) -> <2 x spikes> {
    // expected-note @+2 {{use an integrator}}
    // expected-error @below {{can give counts above 65535}}
    %sum = snn.add %x : <2 x spikes>, %before : <2 x counts>
    snn.yield %x : <2 x spikes> carry(%sum : <2 x counts>)
  }
  snn.return %out : <2 x spikes>
}

// -----

// expected-error @below {{run snn-fuse-scans first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  snn.return %in : <2 x f32>
}
