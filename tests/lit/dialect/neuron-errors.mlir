// RUN: snncc-opt %s --split-input-file --verify-diagnostics

snn.model @m(%in: !snn.seq<2 x f32>) -> !snn.seq<2 x f32> {
  %out = snn.scan (%x = %in : <2 x f32>) -> <2 x f32> {
    // expected-error @below {{unknown option 'threshold'; this neuron takes decay, v_leak, gain}}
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
    // expected-error @below {{needs reset(subtract|zero, delayed|immediate|guarded)}}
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
