// What the self-test sees of a sample after a leg, and how it compares that.
#pragma once

#include "runtime/core/Program.h"

#include <optional>

namespace snncc::core {

struct Outcome {
  /// As readState gives it.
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

} // namespace snncc::core
