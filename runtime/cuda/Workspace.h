// The memory that a pass needs only while it runs.
#pragma once

#include "runtime/cuda/CudaDevice.h"
#include "runtime/cuda/Passes.h"

namespace snncc::cuda {

/// For passes of up to `paddedRows` rows. Input and output each have a twin on the host.
struct PassBuffers {
  PassBuffers(const CudaDevice &device, size_t paddedRows, bool hasOutput);

  size_t paddedRows;
  bool hasOutput;
  Buffer scratch;
  Buffer input;
  Buffer output;
  std::vector<uint8_t> hostInput;
  std::vector<uint8_t> hostOutput;
};

/// Grows with the windows that it meets, as far as the GPU's memory lets it.
class Workspace {
public:
  /// Throws if not even the smallest pass fits.
  explicit Workspace(const CudaDevice &device);

  /// Makes room for as much of the window as it can, and says how much that is.
  PassSize reserve(PassSize window, bool needsOutput);

  PassBuffers &buffers() { return *held; }

private:
  size_t affordableRows(bool hasOutput) const;

  const CudaDevice &device;
  /// A lack of memory lowers them for good, so that no window asks again for what was refused.
  PassLimits limits;
  std::optional<PassBuffers> held;
};

} // namespace snncc::cuda
