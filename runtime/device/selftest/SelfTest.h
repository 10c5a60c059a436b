// Shows that a device computes what the CPU does, before anything relies on it.
#pragma once

#include "runtime/device/Device.h"
#include "runtime/device/Program.h"

namespace snncc::runtime {

/// Runs built-in trials on both devices, and throws unless their outputs, probes, summaries, states
/// and overflows agree. State is compared so that a wrong product shows even if the output is
/// silent or saturated.
///
/// `trusted` takes each sample alone, and `tested` takes them together. So it means something to
/// test a device against itself.
void selfTest(const Program &program, const Device &tested, const Device &trusted);

} // namespace snncc::runtime
