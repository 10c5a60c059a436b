#include "runtime/device/selftest/TrialRunner.h"

#include "runtime/device/FloatMode.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace snncc::runtime {
namespace {

template <typename Value>
std::optional<std::string> findIn(std::string_view name, std::span<const Value> actual,
                                  std::span<const Value> expected, double tolerance) {
  double largest = 0;
  for (const double value : expected)
    if (std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  for (size_t i = 0; i < expected.size(); ++i) {
    // Widening loses no bit of a float.
    const double got = actual[i], wanted = expected[i];
    if (std::bit_cast<uint64_t>(got) == std::bit_cast<uint64_t>(wanted) ||
        (tolerance > 0 && std::abs(got - wanted) <= tolerance * largest))
      continue;
    return fmt::format("element {} of {} is {}, not {}", i, name, describeNumber(got),
                       describeNumber(wanted));
  }
  return std::nullopt;
}

} // namespace

std::optional<std::string> findDifference(const Program &program, const Outcome &actual,
                                          const Outcome &expected, double tolerance) {
  for (const abi::StatePart *part : *program.descriptor().state_parts()) {
    const auto own = [&](const Outcome &outcome) {
      return std::span(outcome.state).subspan(part->first(), part->rows() * part->elements());
    };
    if (auto found =
            findIn(part->description()->string_view(), own(actual), own(expected), tolerance))
      return found;
  }
  if (auto found = findIn<float>("the probes", actual.probes, expected.probes, tolerance))
    return found;
  if (auto found = findIn<float>("the output", actual.output, expected.output, tolerance))
    return found;
  return findIn<double>("the readout", actual.summary, expected.summary, tolerance);
}

TrialRunner::TrialRunner(const Program &program, const Device &device, abi::Reduction reduction,
                         size_t samples, size_t mostSteps)
    : program(program), mostSteps(mostSteps),
      executor(device.makeExecutor({.samples = samples, .reduction = reduction})) {}

std::optional<Fault> TrialRunner::run(const Leg &leg, std::span<Stimulus> stimuli,
                                      size_t resumedSamples) {
  const size_t samples = stimuli.size();
  std::vector<uint8_t> input;
  input.reserve(samples * leg.steps * program.inputStepBytes());
  for (size_t sample = 0; sample < samples; ++sample) {
    if (leg.start == Start::Jolted)
      jolt(sample, stimuli[sample]);
    stimuli[sample].addInput(*program.description().input, leg.steps, input);
  }
  recordedSteps = leg.records ? leg.steps : 0;
  output.assign(samples * recordedSteps * program.outputElements(), 0);
  probes.assign(samples * recordedSteps * program.description().probe_elements, 0);

  for (size_t first = 0, steps = 0; first < leg.steps; first += steps) {
    steps = std::min(mostSteps, leg.steps - first);
    const auto rest = [&](auto &values, size_t stepBytes) -> Strided<uint8_t> {
      if (values.empty())
        return {};
      return {reinterpret_cast<uint8_t *>(values.data()) + first * stepBytes, leg.steps * stepBytes,
              stepBytes};
    };
    const auto [data, sampleStride, stepStride] = rest(input, program.inputStepBytes());
    if (const auto fault =
            executor->advance({.samples = samples,
                               .steps = steps,
                               .resumedSamples = first > 0 ? samples : resumedSamples,
                               .input = {data, sampleStride, stepStride},
                               .output = rest(output, program.outputStepBytes()),
                               .probes = rest(probes, program.probeStepBytes())}))
      return fault;
  }
  return std::nullopt;
}

Outcome TrialRunner::outcomeOf(size_t sample) {
  const auto own = [&](std::span<const float> values, size_t width) {
    values = values.subspan(sample * recordedSteps * width, recordedSteps * width);
    return std::vector(values.begin(), values.end());
  };
  Outcome outcome{.state = std::vector<float>(program.description().state_count),
                  .probes = own(probes, program.description().probe_elements),
                  .output = own(output, program.outputElements())};
  executor->readState(sample, outcome.state);
  // Only the NaNs of the output and the probes are promised to have the same bits everywhere.
  for (float &value : outcome.state)
    value = withCanonicalNan(value);
  for (const double value : std::span(executor->summary(sample), program.outputElements()))
    outcome.summary.push_back(withCanonicalNan(value));
  return outcome;
}

void TrialRunner::jolt(size_t sample, Stimulus &stimulus) {
  Outcome last = outcomeOf(sample);
  stimulus.jolt(program.descriptor(), last.state);
  executor->writeState(sample, last.state, last.summary);
}

} // namespace snncc::runtime
