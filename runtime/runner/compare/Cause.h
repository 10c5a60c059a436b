// Looks for the reason of a difference. Each cause is a guess that a test on the data must confirm.
#pragma once

#include "runtime/runner/compare/Comparison.h"
#include "runtime/runner/compare/Replay.h"
#include "runtime/runner/console/Console.h"

namespace snncc::runner {

struct Cause {
  const char *kind;
  std::string message;
  std::string advice;
  /// Each kind sets its own field: a class its sample, a factor its size, and a shift its steps.
  std::optional<int64_t> sample;
  std::optional<double> factor;
  std::optional<int64_t> steps;
};

/// A comparison that may have failed.
struct Mismatch {
  const Replay &replay;
  Expected &expected;
  const Verdict &verdict;
  Experiments &experiments;

  /// Returns a range around `step` that is short enough to keep a layer's values in memory.
  static Range stepsToExamine(const Layer &layer, int64_t step, int64_t total);

  /// Replays a layer's steps around `step`.
  Excerpt examine(size_t layer, int64_t sample, int64_t step) const;
};

/// A guess holds if it explains most samples that put it to the test. Some may have a second cause.
inline bool isMost(int64_t explained, int64_t unexplained) {
  return explained > 0 && explained >= 3 * unexplained;
}

/// A NIR model is mended by options, and a .mlir model in its text.
inline bool isFromNir() { return std::string_view(description().source_format) == "nir"; }

/// Gives nothing if no guess holds.
std::optional<Cause> findCause(const Mismatch &mismatch);

// These test the guesses. Patterns.cpp and Swap.cpp define them.

std::optional<Cause> findFactorOrShift(const Mismatch &mismatch);
std::optional<Cause> findSwap(const Mismatch &mismatch);

/// Returns what to try when there is a difference but no known cause.
std::string adviceWithoutCause(const Expected &expected, const Difference &first);

} // namespace snncc::runner
