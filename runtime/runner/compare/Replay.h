// Runs single samples again, for a closer look than a comparison of all can keep in memory.
#pragma once

#include "runtime/runner/Session.h"
#include "runtime/runner/compare/Expected.h"

namespace snncc::runner {

/// Some steps of one layer and sample, as [steps][channels].
struct Excerpt {
  io::Range steps;
  int64_t channels = 0;
  std::vector<float> actual;
  /// Empty if nothing is expected of the layer.
  std::vector<double> expected;
  io::Bound bound;

  /// Where a frame's first value is in the two vectors.
  int64_t startOf(int64_t step) const { return (step - steps.first) * channels; }
  double errorAt(int64_t position) const {
    return expected.empty() ? 0 : io::errorBetween(actual[position], expected[position]);
  }
  bool differsAt(int64_t position) const {
    return !expected.empty() && errorAt(position) > bound.at(expected[position]);
  }

  double largestError() const;
  int64_t countDiffering() const;
  bool agrees() const { return countDiffering() == 0; }
};

/// At most `most` of `total` steps, with `step` among them and not at their start if it can be.
io::Range stepsAround(int64_t step, int64_t total, int64_t most);

struct Replay {
  Model &model;
  io::InputFile &input;
  const Options &options;

  Excerpt take(const Layer &layer, int64_t sample, io::Range steps) const;

  /// With the expected values. For a readout, `steps` is its one step.
  Excerpt take(Expectation &expected, bool hasSteps, int64_t sample, io::Range steps) const;
};

} // namespace snncc::runner
