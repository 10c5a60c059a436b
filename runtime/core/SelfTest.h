// Shows that a device computes what the CPU does, before anything relies on it.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Program.h"

namespace snncc::core {

/// Runs a short built-in input on both devices, and throws unless their outputs, summaries and
/// states agree. State is compared so that a wrong product shows even if the output is silent.
///
/// `trusted` takes each sample alone and whole, and `tested` takes them together in two windows. So
/// it means something to test a device against itself.
void selfTest(const Program &program, const Device &tested, const Device &trusted);

} // namespace snncc::core
