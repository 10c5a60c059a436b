// Takes the self-test's samples through its legs on one device, and shows what came of each.
#pragma once

#include "runtime/device/Program.h"
#include "runtime/device/selftest/Plan.h"
#include "runtime/device/selftest/Stimulus.h"

#include <optional>

namespace snncc::runtime {

struct Outcome {
  std::vector<float> state;
  /// These two hold each step, or nothing if the leg does not record.
  std::vector<float> probes;
  std::vector<float> output;
  std::vector<double> summary;
};

/// Describes the first difference, looking upstream first so that it is near its cause. Values may
/// differ by `tolerance` times their array's largest magnitude. Zero asks for the same bits.
std::optional<std::string> findDifference(const Program &program, const Outcome &actual,
                                          const Outcome &expected, double tolerance);

class TrialRunner {
public:
  /// A call of the executor takes up to `mostSteps` steps.
  TrialRunner(const Program &program, const Device &device, abi::Reduction reduction,
              size_t samples, size_t mostSteps = SIZE_MAX);

  std::optional<Fault> run(const Leg &leg, std::span<Stimulus> stimuli, size_t resumedSamples);

  Outcome outcomeOf(size_t sample);

private:
  void jolt(size_t sample, Stimulus &stimulus);

  const Program &program;
  size_t mostSteps;
  std::unique_ptr<Executor> executor;
  /// These hold what the last leg recorded.
  size_t recordedSteps = 0;
  std::vector<float> output;
  std::vector<float> probes;
};

} // namespace snncc::runtime
