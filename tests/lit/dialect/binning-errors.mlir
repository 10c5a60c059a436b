// RUN: snncc-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected one of: step, steps, channels, clip, origin, unit, polarity, crop}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<dt = 0.1> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{step is given twice}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, step = 0.2> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{a binning needs a step}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<steps = 10> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{step takes seconds}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = -0.1> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{steps must be positive}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, steps = 0> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{channels takes a count, or WIDTHxHEIGHT}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, channels = 2x34x34> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{counts go up to 2147483647}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, steps = 3000000000> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{clips its events at 2, but its input holds 0 to 1}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, clip = 2> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{origin takes zero, first, or whole microseconds}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, origin = last> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{expected one of: s, ms, us, ns}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, unit = min> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{expected one of: merge, signed}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, polarity = on> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{crop takes WIDTHxHEIGHT+X+Y}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, crop = 2x1> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{crop takes WIDTHxHEIGHT+X+Y}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, crop = 2+1+0+0> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{a crop needs a width and a height of at least 1}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, crop = 2x0+0+0> {
  snn.return %in : <2 x spikes>
}

// -----

// expected-error @below {{a binning's counts go up to 2147483647, not -1}}
snn.model @m(%in: !snn.seq<2 x spikes>) -> !snn.seq<2 x spikes> binning<step = 0.1, crop = 2x1+-1+0> {
  snn.return %in : <2 x spikes>
}
