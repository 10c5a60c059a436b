// RUN: snncc-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected one of: spikes, counts, f32}}
snn.model @m(%in: !snn.seq<2 x f64>) -> !snn.seq<2 x f32> {}

// -----

// expected-error @below {{a frame needs a size}}
snn.model @m(%in: !snn.seq<spikes>) -> !snn.seq<2 x f32> {}

// -----

// expected-error @below {{a frame holds from 1 to 67108864 values}}
snn.model @m(%in: !snn.seq<65536x65536 x f32>) -> !snn.seq<2 x f32> {}

// -----

// expected-error @below {{takes one sequence}}
snn.model @m(%in: f32) -> !snn.seq<2 x f32> {
  %out = "builtin.unrealized_conversion_cast"() : () -> !snn.seq<2 x f32>
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x f32> {
  // expected-error @below {{but the model declares}}
  snn.return %in : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32>
  // expected-error @below {{cannot stand in a model}}
  %q = math.sin %p : tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{gives more than 268435456 values}}
  %p = snn.param "p" : tensor<4294967296x4294967296xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  // expected-error @below {{needs a dense value}}
  %p = "snn.param"() {name = "p", value = dense<1.0> : tensor<3xf32>} : () -> tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32>
  // expected-error @below {{has a lower limit above its upper one}}
  %q = snn.clip %p to [1.0, 0.0] : tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32>
  // expected-error @below {{too large for an f32}}
  %q = snn.clip %p to [0.0, 1.0e39] : tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %p = snn.param "p" : tensor<2xf32>
  // expected-error @below {{turns a matrix [a, b] into [b, a]}}
  %q = snn.transpose %p : tensor<2xf32> -> tensor<2xf32>
  snn.return %in : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-note @below {{this is the first}}
    %a = snn.i "same" %x : <2 x f32> -> <2 x f32>
    // expected-error @below {{two layers are named "same"}}
    %b = snn.i "same" %a : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

// expected-error @below {{says that "scores" is reduced, but has no such output}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> reduced ["scores"] {
  snn.return %in : <2 x f32>
}

// -----

// expected-error @below {{needs 'snn.return' at the end of its body}}
snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %w = snn.param "w" : tensor<2xf32>
}
