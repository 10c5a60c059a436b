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

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{needs vectors of 8, 16, 32 or 64 lanes}}
    %a = snn.layer tile(24) lanes(24) -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{takes a dot only with 16 lanes}}
    %a = snn.layer tile(8) dot -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot have these bands}}
    %a = snn.layer tile(8) band(12) -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{can be shared only if it has bands}}
    %a = snn.layer tile(8) shared -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot be joined}}
    %a = snn.layer tile(8) joined -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot encode}}
    %a = snn.layer tile(8) encodes -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot list synapses}}
    %a = snn.layer tile(8) synapses -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{is implicit, but is not one history}}
    %a = snn.layer tile(8) implicit -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot gather}}
    %a = snn.layer tile(8) gather(1) -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot have a panel}}
    %a = snn.layer tile(8) panel<rows = 1, columns = 8, lanes = 8> -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) block(16) -> <2 x spikes> {
    // expected-error @below {{cannot be quiet}}
    %a = snn.layer tile(8) quiet -> <2 x spikes> {
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}
