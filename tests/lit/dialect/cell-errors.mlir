// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <2 x f32> {
      // expected-error @below {{cannot stand in a cell}}
      %r = math.atan %u : f32
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <2 x f32> {
      // expected-error @below {{but a cell computes on f32, i32 and i1}}
      %r = arith.constant 1.0 : f64
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <2 x f32> {
      // expected-error @below {{must give an i32 in a cell}}
      %r = arith.fptosi %u : f32 to i1
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <2 x f32> {
      // expected-error @below {{has fast-math flags}}
      %r = arith.addf %u, %u fastmath<fast> : f32
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <2 x f32> {
      %r = arith.cmpf ogt, %u, %u : f32
      // expected-error @below {{must give 'f32' for f32}}
      snn.next %r : i1
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.cell "c" (%u = %x : <2 x f32>) state(v: %v = 0.0) -> <2 x f32> {
      // expected-error @below {{gives 0 state values, but the cell has 1}}
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{has two state variables named "v"}}
    %y = snn.cell "c" (%u = %x : <2 x f32>) state(v: %a = 0.0, v: %b = 0.0) -> <2 x f32> {
      snn.next %u : f32 state(%a, %b)
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs an input}}
    %y = snn.cell "c" () -> <2 x f32> {
      %u = arith.constant 1.0 : f32
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{cannot broadcast an input of shape [2] to [3]}}
    %y = snn.cell "c" (%u = %x : <2 x f32>) -> <3 x f32> {
      snn.next %u : f32
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{cannot broadcast a parameter of shape [2] to [2, 4]}}
    %y = snn.cell "c" (%u = %x : <2x4 x f32>) params(%p = %a : tensor<2xf32>) -> <2x4 x f32> {
      snn.next %u : f32
    }
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{cannot broadcast a parameter of shape [2] to [2, 4]}}
    %y = snn.cell "c" (%u = %x : <2x4 x f32>) state(v: %v = %a : tensor<2xf32>) -> <2x4 x f32> {
      snn.next %u : f32 state(%v)
    }
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}
