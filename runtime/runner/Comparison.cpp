#include "runtime/runner/Comparison.h"

#include "runtime/runner/Evaluate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace snncc::runner {
namespace {

double errorBetween(double actual, double expected) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)))
    return 0;
  const double error = std::abs(actual - expected);
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

} // namespace

Comparison::Comparison(io::Sequences expected, Tolerance tolerance)
    : expected(std::move(expected)), tolerance(tolerance), row(this->expected.channels()) {}

void Comparison::addWindow(io::Range samples, io::Range steps, std::span<const float> actual) {
  if (steps.first == 0)
    for (int64_t sample = samples.first; sample < samples.end(); ++sample)
      batch.push_back(survey(sample));

  auto next = actual.begin();
  for (int64_t sample = samples.first; sample < samples.end(); ++sample) {
    Sample &judged = batch[sample - samples.first];
    for (int64_t step = steps.first; step < steps.end(); ++step) {
      const std::span<const double> values = expectedStep(sample, step);
      for (int64_t index = 0; index < std::ssize(values); ++index, ++next) {
        const double error = errorBetween(*next, values[index]);
        result.maxAbsError = std::max(result.maxAbsError, error);
        if (judged.matches && (error > judged.allowedError || std::isinf(error))) {
          judged.matches = false;
          noteDifference({step, sample, index, *next, values[index]});
        }
      }
    }
  }
}

void Comparison::finishBatch(io::Range samples, std::span<const float> readouts) {
  for (int64_t sample = 0; sample < samples.count; ++sample) {
    const int64_t actualClass = classOf(readouts.subspan(sample * row.size(), row.size()));
    result.samplesMatching += batch[sample].matches;
    result.classesMatching += batch[sample].expectedClass == actualClass;
  }
  result.samples += samples.count;
  batch.clear();
}

/// Reads ahead through a whole sample, because its last step can widen the tolerance of its first.
Comparison::Sample Comparison::survey(int64_t sample) {
  double largest = 0;
  std::vector<double> sums(row.size());
  for (int64_t step = 0; step < expected.steps(); ++step) {
    const std::span<const double> values = expectedStep(sample, step);
    for (size_t index = 0; index < values.size(); ++index) {
      sums[index] += values[index];
      if (std::isfinite(values[index]))
        largest = std::max(largest, std::abs(values[index]));
    }
  }
  return {.allowedError = std::max(tolerance.absolute, tolerance.relative * largest),
          .expectedClass = classOf(std::vector<float>(sums.begin(), sums.end()))};
}

std::span<const double> Comparison::expectedStep(int64_t sample, int64_t step) {
  expected.read({sample, 1}, {step, 1}, row.data());
  return row;
}

void Comparison::noteDifference(const Difference &difference) {
  const auto order = [](const Difference &d) { return std::tie(d.step, d.sample); };
  if (!result.first || order(difference) < order(*result.first))
    result.first = difference;
}

} // namespace snncc::runner
