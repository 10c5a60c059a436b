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

/// A comparison that has failed.
struct Mismatch {
  const Replay &replay;
  Expected &expected;
  const Verdict &verdict;

  /// Few enough of `total` steps to keep a layer's values in memory.
  static io::Range stepsToExamine(const Layer &layer, int64_t step, int64_t total);

  /// A layer's steps around `step`, from this run or from another.
  Excerpt examine(const Replay &run, size_t layer, int64_t sample, int64_t step) const;
};

/// A guess holds if it explains most samples that put it to the test. Some may have a second cause.
inline bool isMost(int64_t explained, int64_t unexplained) {
  return explained > 0 && explained >= 3 * unexplained;
}

std::optional<Cause> findCause(const Mismatch &mismatch);

// The guesses, in Patterns.cpp, Swap.cpp and Ties.cpp.

std::optional<Cause> findFactorOrShift(const Mismatch &mismatch);
std::optional<Cause> findSwap(const Mismatch &mismatch);
std::optional<Cause> findTie(const Mismatch &mismatch);

} // namespace snncc::runner
