// Takes the self-test's samples through its legs on one device, and shows what came of each.
#pragma once

#include "runtime/core/SelfTestInput.h"
#include "runtime/core/SelfTestOutcome.h"
#include "runtime/core/SelfTestPlan.h"

namespace snncc::core {

class TrialRunner {
public:
  /// A call of the executor takes up to `mostSteps` steps.
  TrialRunner(const Program &program, const Device &device, abi::Reduction reduction,
              size_t samples, size_t mostSteps = SIZE_MAX);

  /// There is a stimulus for each sample.
  std::optional<Fault> run(const Leg &leg, std::span<Stimulus> stimuli, size_t resumedSamples);

  Outcome outcomeOf(size_t sample);

private:
  void jolt(size_t sample, Stimulus &stimulus);

  const Program &program;
  size_t mostSteps;
  std::unique_ptr<Executor> executor;
  /// What the last leg recorded.
  size_t recordedSteps = 0;
  std::vector<float> output;
  std::vector<float> probes;
};

} // namespace snncc::core
