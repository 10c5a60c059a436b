// RUN: snncc-opt %s --split-input-file --verify-diagnostics --snn-lower-to-cpu

// expected-error @below {{run snn-schedule-cpu first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) block(16) -> <2 x f32> {
    // expected-error @below {{needs a tile that is a multiple of 8}}
    %a = snn.layer tile(3) -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) block(16) -> <2 x f32> {
    // expected-error @below {{can look up at most 8 inputs}}
    %a = snn.layer tile(8) lookup(9) -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) block(16) -> <2 x f32> {
    // expected-error @below {{cannot be routed}}
    %a = snn.layer tile(8) routed -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) block(16) -> <2 x f32> {
    // expected-error @below {{cannot be sparse}}
    %a = snn.layer tile(8) sparse -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

// expected-error @below {{has no buffers; run snn-assign-buffers first}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) block(16) -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
