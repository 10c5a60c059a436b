// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{gives f32, not spikes}}
    %y = snn.linear %x, %w : <2 x f32> -> <2 x spikes>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{changes only the last axis, so it cannot turn [2] into [1, 2]}}
    %y = snn.linear %x, %w : <2 x f32> -> <1x2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs weights of shape [2, 3], not [2, 2]}}
    %y = "snn.linear"(%x, %w) : (!snn.frame<2 x f32>, tensor<2x2xf32>) -> !snn.frame<3 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %w = snn.param "w" : tensor<3x4xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{needs weights of shape [4, 3], not [3, 4]}}
    %y = snn.linear %x, %w : <2x4 x spikes>, tensor<3x4xf32> -> <2x3 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %w = snn.param "w" : tensor<4x3xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{takes and gives frames of one dimension}}
    %y = snn.delayed_linear %x, %w by %w up_to 1 : <2x4 x spikes> -> <2x3 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    %r = snn.reshape %x : <2x4 x spikes> -> <8 x spikes>
    // expected-error @below {{cannot multiply [2, 4] by [8]: each needs two axes or more}}
    %y = snn.matmul %x, %r : <2x4 x spikes>, <8 x spikes> -> <2 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{cannot multiply [2, 4] by [2, 4]: the columns of the first must match the rows of the second}}
    %y = snn.matmul %x, %x : <2x4 x spikes>, <2x4 x spikes> -> <2x4 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x3x4 x spikes>) -> !snn.seq<2x3x4 x spikes> {
  %out = snn.scan (%x = %in : <2x3x4 x spikes>) -> <2x3x4 x spikes> {
    %r = snn.reshape %x : <2x3x4 x spikes> -> <3x4x2 x spikes>
    // expected-error @below {{cannot multiply [2, 3, 4] by [3, 4, 2]: their leading axes do not broadcast}}
    %y = snn.matmul %x, %r : <2x3x4 x spikes>, <3x4x2 x spikes> -> <2x3x2 x counts>
    snn.yield %x : <2x3x4 x spikes>
  }
  snn.return %out : <2x3x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    %r = snn.reshape %x : <2x4 x spikes> -> <4x2 x spikes>
    // expected-error @below {{gives '!snn.frame<2x2 x counts>', not '!snn.frame<4x4 x counts>'}}
    %y = snn.matmul %x, %r : <2x4 x spikes>, <4x2 x spikes> -> <4x4 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    %r = snn.reshape %x : <2x4 x spikes> -> <4x2 x spikes>
    // expected-error @below {{gives '!snn.frame<2x2 x counts>', not '!snn.frame<2x2 x spikes>'}}
    %y = snn.matmul %x, %r : <2x4 x spikes>, <4x2 x spikes> -> <2x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    %r = snn.reshape %x : <2x4 x f32> -> <4x2 x f32>
    // expected-error @below {{gives '!snn.frame<2x2 x f32>', not '!snn.frame<2x2 x counts>'}}
    %y = snn.matmul %x, %r : <2x4 x f32>, <4x2 x f32> -> <2x2 x counts>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs two terms or more}}
    %y = snn.add %x : <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x3xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %y = snn.linear %x, %w : <2 x f32> -> <3 x f32>
    // expected-error @below {{cannot add}}
    %z = snn.add %x : <2 x f32>, %y : <3 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}
