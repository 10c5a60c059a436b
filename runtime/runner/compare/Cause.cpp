#include "runtime/runner/compare/Cause.h"

#include "runtime/io/Classes.h"
#include "runtime/io/Text.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

using io::concat;

/// Where all values agree, only a class can differ.
std::optional<Cause> findOtherClass(const Mismatch &mismatch) {
  const std::vector<Outcome> &samples = mismatch.verdict.samples;
  const auto failed = std::ranges::find(samples, Outcome::Match::Differs, &Outcome::match);
  if (failed == samples.end())
    return std::nullopt;
  const int64_t sample = mismatch.replay.input.firstSample() + (failed - samples.begin());
  return Cause{"class",
               concat("errors within the tolerance decide a class: sample ", sample, " has class ",
                      failed->actualClass.value_or(io::kNoClass), ", expected ",
                      failed->expectedClass.value_or(io::kNoClass)),
               "give a smaller --rtol or --atol, to see where the errors begin",
               {{"sample", sample}}};
}

} // namespace

io::Range Mismatch::stepsToExamine(const Layer &layer, int64_t step, int64_t total) {
  constexpr int64_t kValues = 1 << 18;
  constexpr int64_t kFewestSteps = 24;
  constexpr int64_t kMostSteps = 1024;
  return stepsAround(step, total, std::clamp(kValues / layer.channels, kFewestSteps, kMostSteps));
}

Excerpt Mismatch::examine(size_t layer, int64_t sample, int64_t step) const {
  Expectation &expectation = expected.layers[layer];
  return replay.take(expectation, expected.hasSteps, sample,
                     stepsToExamine(expectation.layer, step, expectation.values.steps()));
}

std::optional<Cause> findCause(const Mismatch &mismatch) {
  // A shape that fits only when it is swapped leaves no doubt.
  if (mismatch.expected.layout != mismatch.replay.options.format.layout)
    return findSwap(mismatch);
  if (mismatch.verdict.differences.empty())
    return findOtherClass(mismatch);
  // Rounding comes last, as its experiments take longest.
  for (const auto guess : {findFactorOrShift, findSwap, findRounding})
    if (std::optional<Cause> cause = guess(mismatch))
      return cause;
  return std::nullopt;
}

std::string adviceWithoutCause(const Expected &expected, const Difference &first) {
  if (expected.hasSteps && expected.layers[first.layer].layer.port.kind != io::ValueKind::Real &&
      first.expected != std::floor(first.expected))
    return "ours are spikes, but the expected values are not; if they are a voltage, compile with "
           "--output-from LAYER.v";
  if (const std::string_view precision = description().precision; precision != "exact")
    return concat("--precision ", precision,
                  " changes the weights; compile with --precision exact, "
                  "and compare again");
  if (!expected.hasSteps)
    return concat(
        "compare the output at every step, which shows where they part and whether it is rounding",
        isFromNir() ? "; try snncc identify" : "");
  return concat(expected.hasProbes() ? ""
                                     : "compile with --probe all, and compare a .npz of layers; ",
                isFromNir() ? "try snncc identify"
                            : "check the equations that snncc --explain prints, and the weights");
}

} // namespace snncc::runner
