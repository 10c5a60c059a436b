#include "runtime/runner/compare/Cause.h"

#include "runtime/judge/Rules.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

/// Where all values agree, only a class can differ.
std::optional<Cause> findOtherClass(const Mismatch &mismatch) {
  const std::vector<Outcome> &samples = mismatch.verdict.samples;
  const auto failed = std::ranges::find(samples, Outcome::Match::Differs, &Outcome::match);
  if (failed == samples.end())
    return std::nullopt;
  const int64_t sample = mismatch.replay.input.firstSample() + (failed - samples.begin());
  return Cause{
      .kind = "class",
      .message = fmt::format(
          "errors within the tolerance decide a class: sample {} has class {}, expected {}", sample,
          failed->actualClass.value_or(judge::kNoClass),
          failed->expectedClass.value_or(judge::kNoClass)),
      .advice = "give a smaller --rtol or --atol, to see where the errors begin",
      .sample = sample};
}

/// Ties at the threshold, and rounding that has grown, are no faults of the model.
std::optional<Cause> findRounding(const Mismatch &mismatch) {
  const auto tried = std::ssize(mismatch.verdict.differences);
  int64_t unexplained = 0;
  bool hasGrown = false;
  std::string tie;
  for (const Difference &difference : mismatch.verdict.differences) {
    const auto &explanation = mismatch.experiments.explain(difference.sample);
    unexplained += !explanation;
    if (!isMost(tried - unexplained, unexplained))
      return std::nullopt;
    if (!explanation)
      continue;
    hasGrown |= explanation->hasGrown;
    if (tie.empty() && !explanation->tie.empty())
      tie = fmt::format("in sample {}, {}", mismatch.replay.input.firstSample() + difference.sample,
                        explanation->tie);
  }

  const std::string shown =
      fmt::format("{} of {} tried", tried - unexplained, counted(tried, "sample"));
  const char *excuse =
      mismatch.verdict.allowsTies
          ? ", but it has changed a class, or spread further than --allow-ties accepts"
          : ": see --allow-ties";
  if (hasGrown)
    return Cause{.kind = "rounding",
                 .message = fmt::format("rounding that has grown in the network: errors of one "
                                        "float32 rounding a step grow as far, in {}",
                                        shown),
                 .advice = fmt::format("the model is right as far as float32 can show{}", excuse)};
  return Cause{.kind = "tie",
               .message = fmt::format(
                   "a tie at the threshold: {} agree once a voltage moves by a few roundings ({})",
                   shown, tie),
               .advice = fmt::format("if many samples differ, check whether the neurons fire at > "
                                     "or >= ({}); if few do, it is rounding{}",
                                     isFromNir() ? "fire=gt or fire=ge" : "fire(gt) or fire(ge)",
                                     excuse)};
}

} // namespace

Range Mismatch::stepsToExamine(const Layer &layer, int64_t step, int64_t total) {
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
  if (mismatch.expected.layout != mismatch.replay.input.format().layout)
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
  if (expected.hasSteps && expected.layers[first.layer].layer.port.kind != ValueKind::Real &&
      first.expected != std::floor(first.expected))
    return "ours are spikes, but the expected values are not; if they are a voltage, compile with "
           "--output-from LAYER.v";
  if (const std::string_view precision = description().precision; precision != "exact")
    return fmt::format(
        "--precision {} changes the weights; compile with --precision exact, and compare again",
        precision);
  if (!expected.hasSteps)
    return fmt::format("compare the output at every step, which shows where they part and whether "
                       "it is rounding{}",
                       isFromNir() ? "; try snncc identify" : "");
  return fmt::format(
      "{}{}",
      expected.hasProbes() ? "" : "compile with --probe all, and compare a .npz of layers; ",
      isFromNir() ? "try snncc identify"
                  : "check the equations that snncc --explain prints, and the weights");
}

} // namespace snncc::runner
