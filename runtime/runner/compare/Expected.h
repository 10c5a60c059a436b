// The file that `compare` checks the model against.
#pragma once

#include "runtime/judge/Rules.h"
#include "runtime/runner/evaluate/Description.h"
#include "runtime/runner/evaluate/Evaluate.h"

namespace snncc::runner {

/// What a whole sample expects of a layer.
struct Totals {
  judge::Bound bound;
  /// Each channel's sum over time.
  std::vector<double> sums;
};

/// One layer's expected values. A readout counts as a sequence of one step.
struct Expectation {
  Layer layer;
  formats::Sequences values;
  /// Where the input's selected samples begin in `values`.
  int64_t firstSample;
  judge::Tolerance tolerance;

  /// Fills `out` with [steps][channels].
  void read(int64_t sample, Range steps, std::vector<double> &out);
  Totals totalsOf(int64_t sample);
};

struct Expected {
  std::string path;
  /// The layers are listed upstream first.
  std::vector<Expectation> layers;
  /// A file without steps holds a readout.
  bool hasSteps = true;
  /// The layout in which the file fits the input. It is the input's own unless the user has erred.
  Layout layout = Layout::BatchFirst;

  /// This is false if the file holds only zeros, NaNs and infinities, as a broken model might give.
  bool hasNumbers = false;

  /// The outputs that the file holds in its other part.
  size_t outputsElsewhere = 0;

  /// A file of layers may leave out the output, or some of several.
  bool holdsOutput() const;
  bool hasProbes() const { return layers.front().layer.probe != nullptr; }
};

Layout opposite(Layout layout);

struct ExpectedOptions {
  std::string path;
  std::optional<double> rtol;
  std::optional<double> atol;
};

/// A file that has reduced outputs beside arrays of every step gives two parts, since the two sorts
/// are judged apart. The reduced one is first. Throws if the selected samples are all zero.
std::vector<Expected> readExpected(const InputFile &input, const ExpectedOptions &options,
                                   std::optional<Readout> readout);

} // namespace snncc::runner
