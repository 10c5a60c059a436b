// Converts a step's input and output between the caller's form and the kernels', which is smaller.
#pragma once

#include "runtime/core/Program.h"

namespace snncc::cuda {

size_t packedInputBytes(const snncc_port &input);
/// With the probes.
size_t packedOutputBytes(const core::Program &program);

/// Leaves the padding of `to` alone, so that must be zero. Returns false if a spike is neither 0
/// nor 1; it is then packed as one of the two.
bool packInput(const snncc_port &input, const uint8_t *from, uint8_t *to);

/// As Program::deliver.
void widenOutput(const core::Program &program, const uint8_t *from, float *output, float *probes);

} // namespace snncc::cuda
