// What this machine's CPU offers, and which variant of the code suits it.
#pragma once

#include "runtime/abi/descriptor_generated.h"

namespace snncc::cpu {

/// Those that both the CPU and the operating system support.
abi::CpuFeatures hostFeatures();

/// The index of the variant named `forced` or, if that is null, of the fastest one that can run.
size_t chooseVariant(const abi::Descriptor &descriptor, const char *forced,
                     abi::CpuFeatures available);

} // namespace snncc::cpu
