#include "runtime/core/SelfTestRunner.h"

#include "runtime/core/FloatMode.h"

#include <algorithm>

namespace snncc::core {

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

} // namespace snncc::core
