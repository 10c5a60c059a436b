// Turns the output into classes and their names, as --vote, --readout and --classes say.
#pragma once

#include "runtime/runner/evaluate/Batches.h"

namespace snncc::runner {

struct DecisionOptions {
  std::optional<int64_t> vote;
  std::optional<std::string> classNames;
};

class Decision {
public:
  /// Throws if the options do not fit the model.
  Decision(const DecisionOptions &options, std::optional<Readout> given);

  /// This is never `Steps`.
  Readout readout() const { return summary; }
  /// The number of outputs whose mean makes one value.
  int64_t voters() const { return groupSize; }

  /// These describe the output after the vote.
  int64_t width() const { return std::ssize(frame); }
  Port port() const;
  bool hasClasses() const { return !hasSeveralOutputs() && width() > 1; }

  /// Whether the readout must be tallied from each step's output, since no session computes it.
  bool needsTally() const { return groupSize > 1 || summary > Readout::Last; }

  /// Returns one step's output after the vote. It is valid until the next vote or tally.
  std::span<double> vote(std::span<const float> output);
  /// Adds one step's output to a sample's `width` running values. Step 0 begins them anew.
  void tally(std::span<double> running, std::span<const float> output, int64_t step);
  /// Returns the readout of what has been tallied over that many steps.
  std::vector<float> finish(std::span<const double> running, int64_t steps) const;

  std::optional<int64_t> classOf(std::span<const float> values) const;

  bool hasNames() const { return !names.empty(); }
  std::optional<std::string> nameOf(std::optional<int64_t> sampleClass) const {
    return sampleClass ? std::optional(names[*sampleClass]) : std::nullopt;
  }

private:
  Readout summary;
  int64_t groupSize;
  std::vector<double> frame;
  std::vector<std::string> names;
};

/// Rounds as a session does, which gives every NaN the same bits.
float roundOutput(double value);

} // namespace snncc::runner
