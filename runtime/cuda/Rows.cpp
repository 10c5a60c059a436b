#include "runtime/cuda/Rows.h"

#include "runtime/abi/GpuKernels.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace snncc::cuda {
namespace {

static_assert(std::endian::native == std::endian::little);

bool packSpikes(const uint8_t *from, size_t count, uint8_t *to) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  // A product with this moves the low bit of byte i to bit 56 + i, and nothing carries.
  constexpr uint64_t kGather = 0x0102040810204080;
  uint64_t seen = 0;
  const auto packEight = [&](uint64_t bytes) {
    seen |= bytes;
    *to++ = (bytes & kLowBits) * kGather >> 56;
  };
  size_t first = 0;
  for (; first + 8 <= count; first += 8) {
    uint64_t bytes;
    std::memcpy(&bytes, from + first, 8);
    packEight(bytes);
  }
  if (first < count) {
    uint64_t rest = 0;
    for (size_t i = count; i > first; --i)
      rest = rest << 8 | from[i - 1];
    packEight(rest);
  }
  return (seen & ~kLowBits) == 0;
}

bool givesBytes(const core::Program &program) {
  return program.description().output->kind == SNNCC_KIND_SPIKES && !program.hasProbes();
}

} // namespace

size_t packedInputBytes(const snncc_port &input) {
  const size_t groups = (input.elements + abi::kGpuInputGroup - 1) / abi::kGpuInputGroup;
  const size_t bits = input.kind == SNNCC_KIND_SPIKES   ? 1
                      : input.kind == SNNCC_KIND_COUNTS ? 8
                                                        : 32;
  return groups * abi::kGpuInputGroup * bits / 8;
}

size_t packedOutputBytes(const core::Program &program) {
  return givesBytes(program) ? program.outputElements()
                             : program.outputStepBytes() + program.probeStepBytes();
}

bool packInput(const snncc_port &input, const uint8_t *from, uint8_t *to) {
  if (input.kind == SNNCC_KIND_SPIKES)
    return packSpikes(from, input.elements, to);
  std::memcpy(to, from, input.elements * (input.kind == SNNCC_KIND_REAL ? sizeof(float) : 1));
  return true;
}

void widenOutput(const core::Program &program, const uint8_t *from, float *output, float *probes) {
  if (givesBytes(program))
    std::copy_n(from, program.outputElements(), output);
  else
    program.deliver(reinterpret_cast<const float *>(from), output, probes);
}

} // namespace snncc::cuda
