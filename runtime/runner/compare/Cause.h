// Looks for the reason of a difference. Each cause is a guess that a test on the data must confirm.
#pragma once

#include "runtime/runner/Json.h"
#include "runtime/runner/compare/Comparison.h"
#include "runtime/runner/compare/Replay.h"

namespace snncc::runner {

struct Cause {
  /// For JSON.
  const char *kind;
  std::string message;
  std::string advice;
  /// Its size, where it has one.
  std::vector<Json::Member> measures;
};

/// A comparison that may have failed.
struct Mismatch {
  const Replay &replay;
  Expected &expected;
  const Verdict &verdict;
  Experiments &experiments;

  /// Few enough of `total` steps to keep a layer's values in memory.
  static io::Range stepsToExamine(const Layer &layer, int64_t step, int64_t total);

  /// A layer's steps around `step`.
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

// The guesses, in Patterns.cpp, Swap.cpp and Rounding.cpp.

std::optional<Cause> findFactorOrShift(const Mismatch &mismatch);
std::optional<Cause> findSwap(const Mismatch &mismatch);
std::optional<Cause> findRounding(const Mismatch &mismatch);

/// What to try where there is a difference but no cause.
std::string adviceWithoutCause(const Expected &expected, const Difference &first);

} // namespace snncc::runner
