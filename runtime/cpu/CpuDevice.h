// Runs generated code on the CPU.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Program.h"
#include "runtime/core/Weights.h"

namespace snncc::cpu {

/// Prepares a copy of the weights for one of the program's CPU variants.
std::unique_ptr<core::Device> makeDevice(const core::Program &program, size_t variant,
                                         const core::Weights &weights);

} // namespace snncc::cpu
