// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %k = snn.param "k" : tensor<3x2xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{needs weights of shape [out, in / groups, kernel...] for [2, 4], not [3, 2]}}
    %y = snn.conv %x, %k : <2x4 x spikes>, tensor<3x2xf32> -> <3x4 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %k = snn.param "k" : tensor<3x2x3xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{turns [2, 4] into [3, 2], not [3, 4]}}
    %y = snn.conv %x, %k : <2x4 x spikes>, tensor<3x2x3xf32> -> <3x4 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %k = snn.param "k" : tensor<3x2x3xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{needs a positive kernel, stride and dilation}}
    %y = snn.conv %x, %k stride [0] : <2x4 x spikes>, tensor<3x2x3xf32> -> <3x2 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %k = snn.param "k" : tensor<3x1x3xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{cannot divide 2 input and 3 output channels into groups of 1 inputs}}
    %y = snn.conv %x, %k : <2x4 x spikes>, tensor<3x1x3xf32> -> <3x2 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %k = snn.param "k" : tensor<3x2x3xf32>
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<3x2 x f32>', not '!snn.frame<4x2 x f32>'}}
    %y = snn.conv %x, %k : <2x4 x spikes>, tensor<3x2x3xf32> -> <4x2 x f32>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<8 x spikes>) -> !snn.seq<8 x spikes> {
  %out = snn.scan (%x = %in : <8 x spikes>) -> <8 x spikes> {
    // expected-error @below {{channels and one or two more dimensions, not [8] and [4]}}
    %y = snn.sum_pool %x kernel [2] : <8 x spikes> -> <4 x counts>
    snn.yield %x : <8 x spikes>
  }
  snn.return %out : <8 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x2 x counts>', not '!snn.frame<1x2 x counts>'}}
    %y = snn.sum_pool %x kernel [2] : <2x4 x spikes> -> <1x2 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x2 x counts>'}}
    %y = snn.sum_pool %x kernel [2] : <2x4 x spikes> -> <2x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<2x2 x spikes>', not '!snn.frame<2x2 x counts>'}}
    %y = snn.max_pool %x kernel [2] : <2x4 x spikes> -> <2x2 x counts>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{turns [2, 4] into [2, 3], not [2, 2]}}
    %y = snn.max_pool %x kernel [2] stride [1] : <2x4 x spikes> -> <2x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{has so much padding that a window holds nothing else}}
    %y = snn.max_pool %x kernel [2] padding [2, 0] : <2x4 x spikes> -> <2x3 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{has so much padding that a window holds nothing else}}
    %y = snn.max_pool %x kernel [2] padding [0, 2] : <2x4 x spikes> -> <2x3 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<1x65536 x spikes>) -> !snn.seq<1x65536 x spikes> {
  %out = snn.scan (%x = %in : <1x65536 x spikes>) -> <1x65536 x spikes> {
    // expected-error @below {{reads more than 268435456 values in a step}}
    %y = snn.max_pool %x kernel [32768] stride [1] : <1x65536 x spikes> -> <1x32769 x spikes>
    snn.yield %x : <1x65536 x spikes>
  }
  snn.return %out : <1x65536 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{must name each axis of [2, 4], but names [1]}}
    %y = snn.permute %x axes [1] : <2x4 x spikes> -> <4x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{names axis 0 twice}}
    %y = snn.permute %x axes [0, 0] : <2x4 x spikes> -> <2x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{names axis 2, which a frame of shape [2, 4] lacks}}
    // expected-note @below {{a frame has no axes for the batch and for time}}
    %y = snn.permute %x axes [2, 1] : <2x4 x spikes> -> <4x2 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<4x2 x spikes>', not '!snn.frame<2x4 x spikes>'}}
    %y = snn.permute %x axes [1, 0] : <2x4 x spikes> -> <2x4 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{cannot make [7], which is 7 values, of [2, 4], which is 8}}
    %y = snn.reshape %x : <2x4 x spikes> -> <7 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives '!snn.frame<4x2 x spikes>'}}
    %y = snn.channels_last %x : <2x4 x spikes> -> <2x4 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{reaches past the end}}
    %y = snn.slice %x from 5 : <2x4 x spikes> -> <4 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x spikes>) -> !snn.seq<2x4 x spikes> {
  %out = snn.scan (%x = %in : <2x4 x spikes>) -> <2x4 x spikes> {
    // expected-error @below {{gives 16 values, not 15}}
    %y = snn.concat %x : <2x4 x spikes>, %x : <2x4 x spikes> -> <15 x spikes>
    snn.yield %x : <2x4 x spikes>
  }
  snn.return %out : <2x4 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2000 x spikes>) -> !snn.seq<2000 x spikes> {
  %w = snn.param "w" : tensor<2000x1xf32>
  %out = snn.scan (%x = %in : <2000 x spikes>) -> <2000 x spikes> {
    // expected-error @below {{has too many weights for delays this long}}
    %y = snn.delayed_linear %x, %w by %w up_to 60000 : <2000 x spikes> -> <1 x f32>
    snn.yield %x : <2000 x spikes>
  }
  snn.return %out : <2000 x spikes>
}

// -----

// expected-error @below {{has inputs of 3 values}}
snn.model @m(%in: !snn.seq<4 x f32>) -> !snn.seq<4 x f32> inputs {a = !snn.frame<3 x f32>} {
  snn.return %in : <4 x f32>
}
