// Runs single samples again, for a closer look than a comparison of all can keep in memory.
#pragma once

#include "runtime/runner/compare/Expected.h"
#include "runtime/runner/evaluate/Batches.h"

namespace snncc::runner {

/// Some steps of one layer and sample, as [steps][channels].
struct Excerpt {
  Range steps;
  int64_t channels = 0;
  std::vector<float> actual;
  /// This is empty if nothing is expected of the layer.
  std::vector<double> expected;
  judge::Bound bound;

  /// Where a frame's first value is in the two vectors.
  int64_t startOf(int64_t step) const { return (step - steps.first) * channels; }
  double errorAt(int64_t position) const {
    return expected.empty() ? 0 : judge::errorBetween(actual[position], expected[position]);
  }
  bool differsAt(int64_t position) const {
    return !expected.empty() && errorAt(position) > bound.at(expected[position]);
  }

  double largestError() const;
  int64_t countDiffering() const;
  bool agrees() const { return countDiffering() == 0; }
};

/// Returns at most `most` of `total` steps. They include `step`, if possible not as the first.
Range stepsAround(int64_t step, int64_t total, int64_t most);

struct Replay {
  LoadedModel &model;
  InputFile &input;
  const BatchOptions &options;

  Excerpt take(const Layer &layer, int64_t sample, Range steps) const;

  /// This also reads the expected values. For a readout, `steps` is its one step.
  Excerpt take(Expectation &expected, bool hasSteps, int64_t sample, Range steps) const;
};

} // namespace snncc::runner
