// The self-test's input, which is the same on every machine.
#pragma once

#include "runtime/include/snncc.h"

#include <vector>

namespace snncc::core {

/// One more than a tensor core's tile holds.
inline constexpr size_t kSelfTestSamples = 9;

/// At this damping, the input is all zeros.
inline constexpr int kSilence = 4;

/// The steps of one sample, as a window takes them. The first sample is sparse and the last is
/// saturated, so that even deep layers fire. Each degree of damping makes it weaker.
std::vector<uint8_t> selfTestInput(const snncc_port &port, size_t sample, size_t steps,
                                   int damping);

} // namespace snncc::core
