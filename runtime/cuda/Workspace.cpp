#include "runtime/cuda/Workspace.h"

#include "runtime/cuda/Rows.h"

#include <algorithm>

namespace snncc::cuda {
namespace {

/// In bytes.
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

PassSize Workspace::reserve(PassSize window, bool needsOutput) {
  if (const PassSize pass = limits.fit(window);
      held && pass.paddedRows() <= held->paddedRows && (held->hasOutput || !needsOutput))
    return pass;

  held.reset();
  limits.paddedRows = std::min(limits.paddedRows, affordableRows(needsOutput));
  while (true) {
    const PassSize pass = limits.fit(window);
    try {
      held.emplace(device, pass.paddedRows(), needsOutput);
      return pass;
    } catch (const core::Error &error) {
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

} // namespace snncc::cuda
