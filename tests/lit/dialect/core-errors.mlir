// RUN: snncc-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{only counts have a bound}}
module attributes {test.type = !snn.frame<2 x spikes, bound 1>} {}

// -----

// expected-error @below {{a bound, of at most 65535}}
module attributes {test.type = !snn.frame<2 x counts, bound 65536>} {}

// -----

// expected-error @below {{an order lists each axis once}}
module attributes {test.type = !snn.frame<2x2 x f32, order [1, 1]>} {}

// -----

// expected-error @below {{an order lists each axis once}}
module attributes {test.type = !snn.frame<2x2 x f32, order [0]>} {}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    %y = snn.map "" (%a = %x : <2 x spikes>) -> <2 x spikes> {
      // expected-error @below {{cannot stand in a map}}
      %b = builtin.unrealized_conversion_cast %a : i1 to i1
      snn.next %b : i1
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{cannot broadcast an input of shape [2] to [3]}}
    %y = snn.map "" (%a = %x : <2 x spikes>) -> <3 x spikes> {
      snn.next %a : i1
    }
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

// Unlike a cell, a map sees a spike as an i1.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs an argument for each input}}
    %y = "snn.map"(%x) <{name = "", state_names = [], initial_literals = [],
                         operandSegmentSizes = array<i32: 1, 0, 0>}> ({
    ^step(%a: f32):
      snn.next %a : f32
    }) : (!snn.frame<2 x spikes>) -> !snn.frame<2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs an input, and indices for each}}
    %y = "snn.view"(%x) <{indices = []}> : (!snn.frame<2 x spikes>) -> !snn.frame<2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{has no loop past d0}}
    %y = snn.view %x[d1] : <2 x spikes> -> <2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs one index, or one for each axis of [2]}}
    %y = snn.view %x[d0, 0] : <2 x spikes> -> <2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs indices that are linear in its loops}}
    %y = snn.view %x[d0 mod 2] : <2 x spikes> -> <4 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{gives '!snn.frame<2 x spikes>', not '!snn.frame<2 x f32>'}}
    %y = snn.view %x[d0] : <2 x spikes> -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs sums of 1 to 268435456 terms}}
    %y = snn.reduce sum %x[d1] : <2 x spikes> over [0] -> <1 x counts>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{gives '!snn.frame<1 x counts>', not '!snn.frame<1 x spikes>'}}
    %y = snn.reduce sum %x[d1] : <2 x spikes> over [2] -> <1 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{gives '!snn.frame<1 x spikes>', not '!snn.frame<1 x counts>'}}
    %y = snn.reduce max %x[d1] : <2 x spikes> over [2] -> <1 x counts>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{can give counts up to 2, above its bound of 1}}
    %y = snn.reduce sum %x[d1] : <2 x spikes> over [2] -> <1 x counts, bound 1>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

// A history has this step too.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{gives '!snn.frame<4x2 x spikes>', not '!snn.frame<3x2 x spikes>'}}
    %y = snn.history %x steps 3 : <2 x spikes> -> <3x2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %n = snn.param "n" : tensor<3xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs ages of shape [2], not [3]}}
    %y = snn.history %x steps 3 ages(%n : tensor<3xi32>) : <2 x spikes> -> <2 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<4097 x spikes>) -> !snn.seq<4097 x spikes> {
  %out = snn.scan (%x = %in : <4097 x spikes>) -> <4097 x spikes> {
    // expected-error @below {{this would keep more than 268435456 values at a time}}
    %y = snn.history %x steps 65535 : <4097 x spikes> -> <1 x spikes>
    snn.yield %x : <4097 x spikes>
  }
  snn.return %out : <4097 x spikes>
}
