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
    // expected-error @below {{takes and gives frames of one dimension}}
    %y = snn.linear %x, %w : <2 x f32> -> <1x2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs weights of type 'tensor<2x3xf32>'}}
    %y = "snn.linear"(%x, %w) : (!snn.frame<2 x f32>, tensor<2x2xf32>) -> !snn.frame<3 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{has a bound, but its input is real}}
    %y = snn.linear %x, %w input_bound(1) : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2x2xi32>
  %p = snn.param "p" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{takes spikes or counts}}
    %y = snn.int_linear %x, %w scale(%p) limbs(3) input_bound(1) : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x counts>) -> !snn.seq<2 x counts> {
  %w = snn.param "w" : tensor<2x2xi32>
  %p = snn.param "p" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2 x counts>) -> <2 x counts> {
    // expected-error @below {{needs a headroom}}
    %y = snn.int_linear %x, %w scale(%p) limbs(3) input_bound(255) : <2 x counts> -> <2 x f32>
    snn.yield %x : <2 x counts>
  }
  snn.return %out : <2 x counts>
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
