// Finds and nudges the neurons' voltages among the values of a sample's state.
#pragma once

#include "runtime/abi/descriptor_generated.h"

#include <span>
#include <vector>

namespace snncc::core {

/// One for each layer that has a variable 'v'.
std::vector<const abi::StatePart *> voltagesOf(const abi::Descriptor &descriptor);

/// As snncc_session_nudge says.
void nudgeVoltages(std::span<float> voltages, double share);

} // namespace snncc::core
