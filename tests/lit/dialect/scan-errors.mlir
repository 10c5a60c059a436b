// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-note @+2 {{arithmetic on parameters goes before the scan}}
    // expected-error @below {{cannot stand in a scan}}
    %q = arith.negf %p : tensor<2xf32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{but 'snn.scan' declares}}
    snn.yield %x : <2 x f32>, %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x spikes>) -> <2 x f32> {
    // expected-error @below {{but the scan declares}}
    snn.yield %x : <2 x f32> carry(%x : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %a = snn.layer -> <2 x f32> {
      // expected-error @below {{can carry frames only out of a scan}}
      snn.yield %x : <2 x f32> carry(%x : <2 x f32>)
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x3xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %a = snn.layer -> <2 x f32> {
      // expected-error @below {{has another size than its layer}}
      %y = snn.contract %x[d1] : <2 x f32>, %w[d1, d0] : tensor<2x3xf32> over [2] -> <3 x f32>
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %a = snn.layer -> <2 x f32> {
      %y = snn.contract %x[d1] : <2 x f32>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <2 x f32>
      // expected-error @below {{needs all of its input}}
      %z = snn.contract %y[d1] : <2 x f32>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <2 x f32>
      snn.yield %z : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) carry(%before : <2 x f32>) -> <2 x f32> {
    %a = snn.layer -> <2 x f32> {
      // expected-error @below {{reads a carried frame that neither its loop nor an earlier layer makes}}
      %y = snn.view %before[1 - d0] : <2 x f32> -> <2 x f32>
      snn.yield %y : <2 x f32>
    }
    snn.yield %a : <2 x f32> carry(%a : <2 x f32>)
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{must yield results of its layers}}
    %a = snn.loop -> <2 x f32> {
      snn.yield %x : <2 x f32>
    }
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs a probe for each output after the first}}
  %out = snn.scan (%x = %in : <2 x f32>) probes [#snn.probe<layer = "a">] -> <2 x f32> {
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

// expected-error @below {{a label's divisor must be positive}}
module attributes {snn.label = #snn.label<name = "pool", divisor = 0>} {}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    %a = snn.layer -> <2 x spikes> {
      // expected-error @below {{cannot stand in a layer}}
      %c = arith.constant 1.0 : f32
      snn.yield %x : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

// The first view gathers.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    %a = snn.layer -> <2 x spikes> {
      // expected-error @below {{needs a layer of its own}}
      %r = snn.view %x[1 - d0] : <2 x spikes> -> <2 x spikes>
      %y = snn.view %r[d0] : <2 x spikes> -> <2 x spikes>
      snn.yield %y : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

// A product gives its channels last.
snn.model @m(%in: !snn.seq<2x2 x f32>) -> !snn.seq<2x2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2x2 x f32>) -> <2x2 x f32> {
    %a = snn.layer -> <2x2 x f32, order [1, 0]> {
      // expected-error @below {{cannot give its result in this order}}
      %y = snn.contract %x[d0, d2] : <2x2 x f32>, %w[d2, d1] : tensor<2x2xf32> over [2]
          -> <2x2 x f32, order [1, 0]>
      snn.yield %y : <2x2 x f32, order [1, 0]>
    }
    snn.yield %x : <2x2 x f32>
  }
  snn.return %out : <2x2 x f32>
}

// -----

// No stride counts through a transposed frame.
snn.model @m(%in: !snn.seq<2x2 x f32>) -> !snn.seq<2x2 x f32> {
  %out = snn.scan (%x = %in : <2x2 x f32>) -> <2x2 x f32> {
    %r = snn.view %x[d1, d0] : <2x2 x f32> -> <2x2 x f32, order [1, 0]>
    %a = snn.layer -> <4 x f32> {
      // expected-error @below {{cannot read its input in this order}}
      %y = snn.view %r[d0] : <2x2 x f32, order [1, 0]> -> <4 x f32>
      snn.yield %y : <4 x f32>
    }
    snn.yield %x : <2x2 x f32>
  }
  snn.return %out : <2x2 x f32>
}

// -----

// Only a view in place needs no layer.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    %a = snn.loop -> <2 x spikes> {
      // expected-error @below {{cannot stand in a loop, which holds layers}}
      %y = snn.view %x[1 - d0] : <2 x spikes> -> <2 x spikes>
      snn.yield %y : <2 x spikes>
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}
