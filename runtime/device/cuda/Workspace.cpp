#include "runtime/device/cuda/Workspace.h"

#include "runtime/abi/GpuKernels.h"
#include "runtime/device/cuda/Kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace snncc::runtime::cuda {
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

bool givesBytes(const Program &program) {
  return program.description().output->kind == SNNCC_KIND_SPIKES && !program.hasProbes();
}

/// The bytes that one step of one sample takes in each buffer.
struct RowSize {
  RowSize(const CudaDevice &device, bool hasOutput)
      : scratch(device.plan().scratch_bytes_per_row()),
        input(packedInputBytes(*device.program.description().input)),
        output(hasOutput ? packedOutputBytes(device.program) : 0) {}

  size_t scratch;
  size_t input;
  size_t output;
};

} // namespace

size_t packedInputBytes(const snncc_port &input) {
  const size_t groups = (input.elements + abi::kGpuInputGroup - 1) / abi::kGpuInputGroup;
  const size_t bits = input.kind == SNNCC_KIND_SPIKES   ? 1
                      : input.kind == SNNCC_KIND_COUNTS ? 8
                                                        : 32;
  return groups * abi::kGpuInputGroup * bits / 8;
}

size_t packedOutputBytes(const Program &program) {
  return givesBytes(program) ? program.outputElements()
                             : program.outputStepBytes() + program.probeStepBytes();
}

bool packInput(const snncc_port &input, const uint8_t *from, uint8_t *to) {
  if (input.kind == SNNCC_KIND_SPIKES)
    return packSpikes(from, input.elements, to);
  std::memcpy(to, from, input.elements * (input.kind == SNNCC_KIND_REAL ? sizeof(float) : 1));
  return true;
}

void widenOutput(const Program &program, const uint8_t *from, float *output, float *probes) {
  if (givesBytes(program))
    std::copy_n(from, program.outputElements(), output);
  else
    program.deliver(reinterpret_cast<const float *>(from), output, probes);
}

PassLimits PassLimits::of(const abi::GpuProgram &program) {
  constexpr size_t kLargest = abi::kGpuLargestIndex;
  PassLimits limits{kLargest, kLargest};
  for (const abi::GpuLaunch *launch : launchesOf(program)) {
    const size_t threads = kLargest - kLargest % launch->threads_per_block();
    size_t &limit = launch->extent() == abi::Extent::Rows ? limits.paddedRows : limits.samples;
    limit = std::min(limit, threads / launch->threads_per_group() * launch->group());
  }
  return limits;
}

PassSize PassLimits::fit(PassSize chunk) const {
  const size_t rows = std::max(paddedRows, kSmallestPass.paddedRows());
  const size_t fitting = std::min({chunk.samples, samples, rows / 2});
  return {fitting, std::min({chunk.steps, kMostPassSteps, rows / fitting - 1})};
}

PassBuffers::PassBuffers(const CudaDevice &device, size_t paddedRows, bool hasOutput)
    : paddedRows(paddedRows), hasOutput(hasOutput),
      scratch(device.gpu, paddedRows, RowSize(device, hasOutput).scratch),
      input(device.gpu, paddedRows, RowSize(device, hasOutput).input),
      output(device.gpu, paddedRows, RowSize(device, hasOutput).output), hostInput(input.bytes()),
      hostOutput(output.bytes()) {
  scratch.fill(0);
}

Workspace::Workspace(const CudaDevice &device)
    : device(device), limits(PassLimits::of(device.plan())),
      held(std::in_place, device, kSmallestPass.paddedRows(), true) {}

PassSize Workspace::reserve(PassSize chunk, bool needsOutput) {
  if (const PassSize pass = limits.fit(chunk);
      held && pass.paddedRows() <= held->paddedRows && (held->hasOutput || !needsOutput))
    return pass;

  held.reset();
  limits.paddedRows = std::min(limits.paddedRows, affordableRows(needsOutput));
  while (true) {
    const PassSize pass = limits.fit(chunk);
    try {
      held.emplace(device, pass.paddedRows(), needsOutput);
      return pass;
    } catch (const Error &error) {
      if (error.status != SNNCC_ERROR_DEVICE_MEMORY || pass == kSmallestPass)
        throw;
      limits.paddedRows = pass.paddedRows() / 2;
    }
  }
}

size_t Workspace::affordableRows(bool hasOutput) const {
  // Larger passes would gain nothing, and other programs want memory too.
  size_t bytes = size_t{1} << 30;
  // An integrated GPU counts the file cache as taken, so only an allocation can tell.
  if (!device.gpu.capabilities.isIntegrated)
    bytes = std::min(bytes, device.gpu.memory().freeBytes / 4 * 3);
  const RowSize row(device, hasOutput);
  return bytes / (row.scratch + row.input + row.output);
}

} // namespace snncc::runtime::cuda
