// The file that `compare` checks the model against.
#pragma once

#include "runtime/io/Tolerance.h"
#include "runtime/runner/Layers.h"
#include "runtime/runner/Options.h"

namespace snncc::runner {

/// What a whole sample expects of a layer.
struct Totals {
  io::Bound bound;
  /// Over time.
  std::vector<double> sums;
};

/// One layer's expected values. A readout counts as a sequence of one step.
struct Expectation {
  Layer layer;
  io::Sequences values;
  /// Where the input's selected samples begin in `values`.
  int64_t firstSample;
  io::Tolerance tolerance;

  /// Fills `out` with [steps][channels].
  void read(int64_t sample, io::Range steps, std::vector<double> &out);
  Totals survey(int64_t sample);
};

struct Expected {
  /// Upstream first.
  std::vector<Expectation> layers;
  /// If not, it holds a readout.
  bool hasSteps = true;
  /// The one in which its shape fits the input, which is the options' unless the user has erred.
  io::Layout layout = io::Layout::BatchFirst;

  /// If not, it holds only zeros, NaNs and infinities, as the output of any broken model might.
  bool hasNumbers = false;

  /// A file of layers may leave out the output, or some of several.
  bool holdsOutput() const;
  bool hasProbes() const { return layers.front().layer.probe != nullptr; }
};

io::Layout opposite(io::Layout layout);

/// Throws if the values of the selected samples are all zero.
Expected readExpected(const io::InputFile &input, const Options &options);

} // namespace snncc::runner
