// All that `compare` has found out, and how it is printed.
#pragma once

#include "runtime/runner/compare/Cause.h"

namespace snncc::runner {

/// A probed variable of the neuron that differs first.
struct StateChange {
  std::string name;
  /// There is no earlier value at the first step.
  std::optional<double> before;
  double after;
};

struct Findings {
  /// Looks into a difference, if there is one. `labels` may be empty.
  Findings(const Mismatch &mismatch, std::vector<int64_t> labels);

  /// Values that agree still fail if a class differs, or the shapes had time and batch swapped.
  bool passed() const { return verdict.differences.empty() && !cause; }
  const char *headline() const;

  /// Returns the first difference, or null if no sample fails by a value.
  const Difference *first() const;
  const Layer &layerOf(const Difference &difference) const;
  /// Returns a sample's number in the input file.
  int64_t numberOf(int64_t sample) const { return replay.input.firstSample() + sample; }

  /// These score our classes and the expected ones, if there are labels and such classes.
  std::optional<double> accuracy() const;
  std::optional<double> expectedAccuracy() const;

  /// Returns text such as "sample 4, step 6, index 1".
  std::string describePlace(const Difference &difference) const;
  /// These describe the first difference with its layer and values, and the neuron's state there.
  std::string describeFirst() const;
  std::string describeState() const;

  Json json() const;
  std::string text() const;

  const Replay &replay;
  Expected &expected;
  const Verdict &verdict;
  std::vector<int64_t> labels;
  std::optional<Cause> cause;
  std::vector<StateChange> state;
};

} // namespace snncc::runner
