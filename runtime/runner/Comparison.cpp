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

Comparison::Comparison(std::vector<Expectation> outputs) : outputs(std::move(outputs)) {
  for (const Expectation &output : this->outputs)
    channels += output.values.channels();
}

void Comparison::addWindow(io::Range samples, io::Range steps, std::span<const float> actual) {
  if (steps.first == 0)
    for (int64_t sample = samples.first; sample < samples.end(); ++sample)
      batch.push_back(survey(sample));

  for (int64_t sample = samples.first; sample < samples.end(); ++sample)
    for (int64_t step = steps.first; step < steps.end(); ++step) {
      judge(batch[sample - samples.first], sample, step, actual.first(channels));
      actual = actual.subspan(channels);
    }
}

void Comparison::judge(Sample &judged, int64_t sample, int64_t step,
                       std::span<const float> actual) {
  auto next = actual.begin();
  for (size_t output = 0; output < outputs.size(); ++output) {
    const std::span<const double> values = expectedStep(output, sample, step);
    for (int64_t index = 0; index < std::ssize(values); ++index, ++next) {
      const double error = errorBetween(*next, values[index]);
      result.maxAbsError = std::max(result.maxAbsError, error);
      if (judged.matches && (error > judged.allowedErrors[output] || std::isinf(error))) {
        judged.matches = false;
        noteDifference({step, sample, output, index, *next, values[index]});
      }
    }
  }
}

void Comparison::finishBatch(io::Range samples, std::span<const float> readouts) {
  for (int64_t sample = 0; sample < samples.count; ++sample) {
    const int64_t actualClass = classOf(readouts.subspan(sample * channels, channels));
    result.samplesMatching += batch[sample].matches;
    result.classesMatching += batch[sample].expectedClass == actualClass;
  }
  result.samples += samples.count;
  batch.clear();
}

/// Reads ahead through a whole sample, because its last step can widen the tolerance of its first.
Comparison::Sample Comparison::survey(int64_t sample) {
  std::vector<double> allowedErrors;
  std::vector<float> readout;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const auto &[expected, tolerance] = outputs[output];
    double largest = 0;
    std::vector<double> sums(expected.channels());
    for (int64_t step = 0; step < expected.steps(); ++step) {
      const std::span<const double> values = expectedStep(output, sample, step);
      for (size_t index = 0; index < values.size(); ++index) {
        sums[index] += values[index];
        if (std::isfinite(values[index]))
          largest = std::max(largest, std::abs(values[index]));
      }
    }
    allowedErrors.push_back(std::max(tolerance.absolute, tolerance.relative * largest));
    readout.insert(readout.end(), sums.begin(), sums.end());
  }
  return {.allowedErrors = std::move(allowedErrors), .expectedClass = classOf(readout)};
}

std::span<const double> Comparison::expectedStep(size_t output, int64_t sample, int64_t step) {
  io::Sequences &expected = outputs[output].values;
  row.resize(expected.channels());
  expected.read({sample, 1}, {step, 1}, row.data());
  return row;
}

void Comparison::noteDifference(const Difference &difference) {
  const auto order = [](const Difference &d) { return std::tie(d.step, d.sample); };
  if (!result.first || order(difference) < order(*result.first))
    result.first = difference;
}

} // namespace snncc::runner
