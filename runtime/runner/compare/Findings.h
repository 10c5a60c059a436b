// All that `compare` has found out, and how it is printed.
#pragma once

#include "runtime/runner/compare/Cause.h"

namespace snncc::runner {

/// A probed variable of the neuron that differs first.
struct StateChange {
  std::string name;
  /// There is none before the first step.
  std::optional<double> before;
  double after;
};

struct Findings {
  /// Looks into a difference, if there is one. `labels` may be empty.
  Findings(const Mismatch &mismatch, std::vector<int64_t> labels);

  /// Values that agree still fail if a class differs, or the shapes had time and batch swapped.
  bool passed() const { return verdict.differences.empty() && !cause; }
  const char *headline() const;

  /// Null if no sample fails by a value.
  const Difference *first() const;
  const Layer &layerOf(const Difference &difference) const;
  /// As the input file counts.
  int64_t numberOf(int64_t sample) const { return replay.input.firstSample() + sample; }

  /// Of our classes, or of the expected ones; if there are labels, and such classes.
  std::optional<double> accuracy() const;
  std::optional<double> expectedAccuracy() const;

  /// As in "sample 4, step 6, index 1".
  std::string describePlace(const Difference &difference) const;
  /// The first difference with its layer and values, and the neuron's state there.
  std::string describeFirst() const;
  std::string describeState() const;

  std::vector<Json::Member> json() const;
  std::string text() const;

  const Replay &replay;
  Expected &expected;
  const Verdict &verdict;
  std::vector<int64_t> labels;
  std::optional<Cause> cause;
  std::vector<StateChange> state;
};

} // namespace snncc::runner
