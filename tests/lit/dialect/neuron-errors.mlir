// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{unknown option 'threshold'; this neuron takes decay, v_leak, gain, v_start}}
    %y = snn.li "n" %x decay(0.5) threshold(1.0) : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{'decay' is given twice}}
    %y = snn.li "n" %x decay(0.5) decay(0.6) : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs decay(...)}}
    %y = snn.li "n" %x : <2 x f32> -> <2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs reset(subtract|zero, delayed|immediate|guarded) or reset(none)}}
    %y = snn.if "n" %x threshold(1.0) : <2 x f32> -> <2 x spikes>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{expected one of: delayed, immediate, guarded}}
    %y = snn.if "n" %x threshold(1.0) reset(zero, soon) : <2 x f32> -> <2 x spikes>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{has a v_reset, which only reset(zero, ...) uses}}
    %y = snn.if "n" %x threshold(1.0) v_reset(0.5) reset(subtract, delayed) : <2 x f32> -> <2 x spikes>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{gives '!snn.frame<2 x counts>'}}
    %y = snn.if "n" %x threshold(1.0) fire(multi) reset(subtract, delayed) : <2 x f32> -> <2 x spikes>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{expects an f32 number or unit}}
    %y = "snn.i"(%x) {name = "n", coefficients = {gain = 0x7FC00000 : f32} }
        : (!snn.frame<2 x f32>) -> !snn.frame<2 x f32>
    snn.yield %x : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x spikes> {
    // expected-error @below {{reset(none) takes no timing}}
    %y = snn.if "n" %x threshold(1.0) reset(none, delayed) : <2 x f32> -> <2 x spikes>
    snn.yield %y : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x spikes> {
    // expected-error @below {{has no reset, so its timing must be immediate}}
    %y = "snn.if"(%x) <{name = "n", coefficients = {threshold = 1.0 : f32}, firing = #snn.firing<gt, none, guarded, false>}> : (!snn.frame<2 x f32>) -> !snn.frame<2 x spikes>
    snn.yield %y : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{needs the result of a neuron, or of a cell with state}}
    %y = snn.state "v" of %x : <2 x f32> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    %s = snn.if "n" %x threshold(1.0) reset(none) : <2 x f32> -> <2 x spikes>
    // expected-error @below {{reads 'i', but the layer's state is v}}
    %y = snn.state "i" of %s : <2 x spikes> -> <2 x f32>
    snn.yield %y : <2 x f32>
  }
  snn.return %out : <2 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x spikes> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x spikes> {
    %s = snn.if "n" %x threshold(1.0) reset(none) : <2 x f32> -> <2 x spikes>
    // expected-error @below {{gives '!snn.frame<2 x f32>'}}
    %y = snn.state "v" of %s : <2 x spikes> -> <2 x spikes>
    snn.yield %y : <2 x spikes>
  }
  snn.return %out : <2 x spikes>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<2xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{cannot broadcast a parameter of shape [2] to [2, 4]}}
    %y = snn.li "n" %x decay(%a : tensor<2xf32>) : <2x4 x f32> -> <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %a = snn.param "a" : tensor<1x2x4xf32>
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{cannot broadcast a parameter of shape [1, 2, 4] to [2, 4]}}
    %y = snn.li "n" %x decay(%a : tensor<1x2x4xf32>) : <2x4 x f32> -> <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{this number is too large for an f32}}
    %y = snn.i "n" %x gain(1e39) : <2x4 x f32> -> <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}

// -----

snn.model @m(%in: !snn.seq<2x4 x f32>) -> !snn.seq<2x4 x f32> {
  %out = snn.scan (%x = %in : <2x4 x f32>) -> <2x4 x f32> {
    // expected-error @below {{expected a number}}
    %y = snn.i "n" %x gain(2x) : <2x4 x f32> -> <2x4 x f32>
    snn.yield %x : <2x4 x f32>
  }
  snn.return %out : <2x4 x f32>
}
