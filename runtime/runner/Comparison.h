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

/// One output's expected values.
struct Expectation {
  io::Sequences values;
  Tolerance tolerance;
};

struct Difference {
  int64_t step;
  int64_t sample;
  size_t output;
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
  /// The one at the earliest step, then in the lowest sample, output and index.
  std::optional<Difference> first;

  bool passed() const { return samplesMatching == samples; }
};

/// An expected readout counts as a sequence of one step.
class Comparison {
public:
  /// The model's channels are those of one output after another.
  explicit Comparison(std::vector<Expectation> outputs);

  /// `actual` is [samples][steps][channels]. A batch's windows come in the order of their steps.
  void addWindow(io::Range samples, io::Range steps, std::span<const float> actual);

  /// Ends a batch, given the readouts that its classes come from.
  void finishBatch(io::Range samples, std::span<const float> readouts);

  const Verdict &verdict() const { return result; }

private:
  struct Sample {
    /// For each output.
    std::vector<double> allowedErrors;
    int64_t expectedClass;
    bool matches = true;
  };

  Sample survey(int64_t sample);
  void judge(Sample &judged, int64_t sample, int64_t step, std::span<const float> actual);
  std::span<const double> expectedStep(size_t output, int64_t sample, int64_t step);
  void noteDifference(const Difference &difference);

  std::vector<Expectation> outputs;
  int64_t channels = 0;
  std::vector<double> row;
  std::vector<Sample> batch;
  Verdict result;
};

} // namespace snncc::runner
