// Tests two causes that show in the first layer that differs: a factor, and a shift in time.
#include "runtime/runner/compare/Cause.h"
#include "runtime/runner/console/Console.h"

#include <algorithm>
#include <cmath>

namespace snncc::runner {
namespace {

/// Replays the samples that differ first, and a few others, which may refute a guess by agreeing.
std::vector<Excerpt> gatherEvidence(const Mismatch &mismatch) {
  constexpr int64_t kOthers = 3;
  const std::vector<Difference> &differences = mismatch.verdict.differences;
  const Difference &first = differences.front();
  std::vector<Excerpt> excerpts;
  excerpts.reserve(differences.size() + kOthers);
  for (const Difference &difference : differences)
    excerpts.push_back(mismatch.examine(first.layer, difference.sample, difference.step));
  for (int64_t sample = 0; sample < std::min(kOthers, mismatch.replay.input.samples()); ++sample)
    if (std::ranges::count(differences, sample, &Difference::sample) == 0)
      excerpts.push_back(mismatch.examine(first.layer, sample, first.step));
  return excerpts;
}

/// What is left of an excerpt's error under a guess.
struct Fit {
  double error = 0;
  /// Whether there was enough in the excerpt for the guess to have failed.
  bool isTelling = false;
};

bool holds(const std::vector<Excerpt> &excerpts, auto fitTo) {
  // A guess must do away with an error, and not just bring it within the tolerance.
  constexpr double kLargestRemainder = 0.25;
  int64_t explained = 0;
  int64_t unexplained = 0;
  for (const Excerpt &excerpt : excerpts) {
    const Fit fit = fitTo(excerpt);
    const double error = excerpt.largestError();
    if (fit.error > excerpt.bound.widest)
      ++unexplained;
    else if (error > excerpt.bound.widest)
      ++(fit.isTelling && fit.error <= kLargestRemainder * error ? explained : unexplained);
  }
  return isMost(explained, unexplained);
}

/// The expected values are `delay` steps later than ours, or earlier if it is negative.
Fit fitShift(const Excerpt &excerpt, int64_t delay) {
  const int64_t distance = std::abs(delay) * excerpt.channels;
  const int64_t overlap = std::ssize(excerpt.actual) - distance;
  const float *actual = excerpt.actual.data() + (delay < 0 ? distance : 0);
  const double *expected = excerpt.expected.data() + (delay > 0 ? distance : 0);
  Fit fit;
  for (int64_t position = 0; position < overlap; ++position) {
    fit.error = std::max(fit.error, judge::errorBetween(actual[position], expected[position]));
    // What does not change in time fits any shift.
    fit.isTelling |= judge::errorBetween(actual[position], actual[position % excerpt.channels]) >
                     excerpt.bound.widest;
  }
  return fit;
}

Fit fitFactor(const Excerpt &excerpt, double factor) {
  // Any one value is a multiple of any other, and so are all that a few spikes can be.
  constexpr int64_t kFewestValues = 3;
  constexpr double kRounding = 1e-3;
  Fit fit;
  int64_t nonzero = 0;
  double largest = 0;
  for (size_t position = 0; position < excerpt.actual.size(); ++position) {
    const double scaled = factor * excerpt.actual[position];
    fit.error = std::max(fit.error, judge::errorBetween(scaled, excerpt.expected[position]));
    nonzero += scaled != 0;
    largest = std::max(largest, std::abs(scaled));
  }
  // Under a tiny factor, an absolute tolerance would let anything pass.
  fit.isTelling = nonzero >= kFewestValues && fit.error <= kRounding * largest;
  // Spikes have no tolerance, but their multiples are rounded.
  if (fit.isTelling && excerpt.bound.widest == 0)
    fit.error = 0;
  return fit;
}

/// The ratio is taken where our value is largest, since it is rounded least there.
double ratioAtPeak(const Excerpt &excerpt) {
  const auto peak =
      std::ranges::max_element(excerpt.actual, {}, [](float x) { return std::abs(x); });
  return excerpt.expected[peak - excerpt.actual.begin()] / *peak;
}

Cause describeFactor(double factor, const std::string &subject, const Mismatch &mismatch) {
  const auto steps = static_cast<double>(mismatch.replay.input.steps());
  const auto isNear = [&](double value) { return std::abs(factor / value - 1) < 1e-4; };
  const bool isReadout = !mismatch.expected.hasSteps;
  return {.kind = "factor",
          .message = fmt::format("a constant factor: the expected {} is {} times ours", subject,
                                 withDigits(factor, 5)),
          .advice = isReadout && isNear(1 / steps) ? "it is the mean over time; give --readout mean"
                    : isReadout && isNear(steps)
                        ? "it is the sum over time; give --readout sum"
                        : fmt::format("check the scale of the input, and this layer's {}",
                                      isFromNir() ? "dt, v_gain and i_gain" : "weights and gain"),
          .factor = factor};
}

Cause describeShift(int64_t delay, const std::string &subject) {
  const int64_t steps = std::abs(delay);
  return {
      .kind = "shift",
      .message = fmt::format("a shift in time: the expected {} is ours, shifted {}{}", subject,
                             steps == 1 ? "one step" : counted(steps, "step"),
                             delay > 0 ? " later" : " earlier"),
      .advice =
          delay > 0
              ? fmt::format("the framework's neurons may give the previous step's spikes: see {}",
                            isFromNir() ? "output_delay=1" : "output(previous)")
              : fmt::format(
                    "our neurons may give the previous step's spikes, unlike the framework's: {}",
                    isFromNir() ? "see output_delay=0" : "leave out output(previous)"),
      .steps = delay};
}

} // namespace

std::optional<Cause> findFactorOrShift(const Mismatch &mismatch) {
  const std::vector<Excerpt> excerpts = gatherEvidence(mismatch);
  const Layer &layer = mismatch.expected.layers[mismatch.verdict.differences.front().layer].layer;
  const std::string subject = layer.name() == "output" ? "output" : quote(layer.name());

  for (const Excerpt &source : excerpts)
    if (const double factor = ratioAtPeak(source);
        std::isfinite(factor) &&
        holds(excerpts, [&](const Excerpt &excerpt) { return fitFactor(excerpt, factor); }))
      return describeFactor(factor, subject, mismatch);

  const int64_t longest = std::min(judge::kLongestShift, excerpts.front().steps.count / 3);
  for (int64_t steps = 1; steps <= longest; ++steps)
    for (const int64_t delay : {steps, -steps})
      if (holds(excerpts, [&](const Excerpt &excerpt) { return fitShift(excerpt, delay); }))
        return describeShift(delay, subject);
  return std::nullopt;
}

} // namespace snncc::runner
