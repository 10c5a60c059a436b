#include "runtime/runner/compare/Cause.h"

#include <algorithm>

namespace snncc::runner {

io::Range Mismatch::stepsToExamine(const Layer &layer, int64_t step, int64_t total) {
  constexpr int64_t kValues = 1 << 18;
  constexpr int64_t kFewestSteps = 24;
  constexpr int64_t kMostSteps = 1024;
  return stepsAround(step, total, std::clamp(kValues / layer.channels, kFewestSteps, kMostSteps));
}

Excerpt Mismatch::examine(const Replay &run, size_t layer, int64_t sample, int64_t step) const {
  Expectation &expectation = expected.layers[layer];
  return run.take(expectation, expected.hasSteps, sample,
                  stepsToExamine(expectation.layer, step, expectation.values.steps()));
}

std::optional<Cause> findCause(const Mismatch &mismatch) {
  // A shape that fits only when it is swapped leaves no doubt.
  if (mismatch.expected.layout != mismatch.replay.options.format.layout)
    return findSwap(mismatch);
  // A tie comes last, as it accounts only for where a difference begins.
  for (const auto guess : {findFactorOrShift, findSwap, findTie})
    if (std::optional<Cause> cause = guess(mismatch))
      return cause;
  return std::nullopt;
}

} // namespace snncc::runner
