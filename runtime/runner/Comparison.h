// Judges the model's output against an expected one, as it arrives.
#pragma once

#include "runtime/io/Sequences.h"

#include <optional>

namespace snncc::runner {

/// Values agree within the larger of `absolute`, and `relative` times the largest finite magnitude
/// that their sample expects. NaN agrees only with NaN, and an infinity only with itself.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

struct Difference {
  int64_t step;
  int64_t sample;
  int64_t index;
  double actual;
  double expected;
};

struct Verdict {
  int64_t samples = 0;
  int64_t samplesMatching = 0;
  int64_t classesMatching = 0;
  /// Infinite if a value that is not finite disagrees.
  double maxAbsError = 0;
  /// The one at the earliest step, then in the lowest sample, then at the lowest index.
  std::optional<Difference> first;

  bool passed() const { return samplesMatching == samples; }
};

/// An expected readout counts as a sequence of one step.
class Comparison {
public:
  Comparison(io::Sequences expected, Tolerance tolerance);

  /// `actual` is [samples][steps][channels]. A batch's windows come in the order of their steps.
  void addWindow(io::Range samples, io::Range steps, std::span<const float> actual);

  /// Ends a batch, given the readouts that its classes come from.
  void finishBatch(io::Range samples, std::span<const float> readouts);

  const Verdict &verdict() const { return result; }

private:
  struct Sample {
    double allowedError;
    int64_t expectedClass;
    bool matches = true;
  };

  Sample survey(int64_t sample);
  std::span<const double> expectedStep(int64_t sample, int64_t step);
  void noteDifference(const Difference &difference);

  io::Sequences expected;
  Tolerance tolerance;
  std::vector<double> row;
  std::vector<Sample> batch;
  Verdict result;
};

} // namespace snncc::runner
