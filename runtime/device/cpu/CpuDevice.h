// Chooses the variant of the generated code that suits this machine's CPU, and runs it.
#pragma once

#include "runtime/abi/descriptor_generated.h"
#include "runtime/device/Device.h"
#include "runtime/device/Program.h"

namespace snncc::runtime::cpu {

/// Returns the features that both the CPU and the operating system support.
abi::CpuFeatures hostFeatures();

/// Returns the index of the variant named `forced` or, if that is null, of the fastest usable one.
size_t chooseVariant(const abi::Descriptor &descriptor, const char *forced,
                     abi::CpuFeatures available);

/// Prepares a copy of the weights for one of the program's CPU variants.
std::unique_ptr<Device> makeDevice(const Program &program, size_t variant, WeightArrays weights);

} // namespace snncc::runtime::cpu
