// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{gives '!snn.frame<1 x counts>', not '!snn.frame<1 x spikes>'}}
    %y = snn.contract %x[d1] : <2 x spikes>, %x[d1] : <2 x spikes> over [2] -> <1 x spikes>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

// Only a convolution may divide, to find its group.
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs indices that are linear in its loops}}
    %y = snn.contract %x[d1 floordiv 2] : <2 x spikes>, %x[d1] : <2 x spikes> over [2]
        -> <1 x counts>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %s = snn.param "s" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{takes ages and a bias only with weights}}
    %y = snn.contract %x[d1] : <2 x spikes>, %x[d1] : <2 x spikes> over [2]
        bias(%s : tensor<2xf32>) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{has weights, so it gives f32}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <2 x counts>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{has an axis of channels}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, 0] : tensor<2x2xf32> over [2] -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{is neither a matrix nor a convolution}}
    %y = snn.contract %x[d2] : <2 x spikes>, %w[d2, d0] : tensor<2x2xf32> over [2]
        -> <2x3 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %n = snn.param "n" : tensor<3xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs ages of shape [2, 2], not [3]}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2]
        ages(%n : tensor<3xi32>) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %t = snn.param "t" : tensor<3xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs a bias of shape [2], not [3]}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2]
        bias(%t : tensor<3xf32>) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %q = snn.param "q" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{takes a scale, a headroom and limbs with integer weights, and only then}}
    %y = snn.contract %x[d1] : <2 x spikes>, %q[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) limbs(3) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{takes a scale, a headroom and limbs with integer weights, and only then}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %q = snn.param "q" : tensor<2x2xi32>
  %h = snn.param "h" : tensor<1xi32>
  %t = snn.param "t" : tensor<3xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs a scale of shape [2], not [3]}}
    %y = snn.contract %x[d1] : <2 x spikes>, %q[d1, d0] : tensor<2x2xi32> over [2]
        scale(%t : tensor<3xf32>) headroom(%h : tensor<1xi32>) limbs(3) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %q = snn.param "q" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %n = snn.param "n" : tensor<3xi32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{needs a headroom of shape [1], not [3]}}
    %y = snn.contract %x[d1] : <2 x spikes>, %q[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%n : tensor<3xi32>) limbs(3) -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %q = snn.param "q" : tensor<2x2xi32>
  %s = snn.param "s" : tensor<2xf32>
  %h = snn.param "h" : tensor<1xi32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{has integer weights, so it takes spikes or counts}}
    %y = snn.contract %x[d1] : <2 x f32>, %q[d1, d0] : tensor<2x2xi32> over [2]
        scale(%s : tensor<2xf32>) headroom(%h : tensor<1xi32>) limbs(3) -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{is neither a matrix nor a convolution}}
    %y = snn.contract %x[d0] : <2 x spikes>, %w[d3, d2] : tensor<2x2xf32> over [2]
        -> <2x3x2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{is neither a matrix nor a convolution}}
    %y = snn.contract %x[d1 mod 2] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2]
        -> <2 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x spikes>) -> <2 x spikes> {
    // expected-error @below {{reads outside its weights}}
    %y = snn.contract %x[d1] : <2 x spikes>, %w[d1, d0] : tensor<2x2xf32> over [2] -> <7 x f32>
    snn.yield %x : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}
