// A chunk goes to the GPU in pieces, called passes. This file sizes them, packs their rows (a row
// is one step of one sample) and holds their memory.
#pragma once

#include "runtime/abi/gpu_generated.h"
#include "runtime/device/Program.h"
#include "runtime/device/cuda/CudaDevice.h"

namespace snncc::runtime::cuda {

size_t packedInputBytes(const snncc_port &input);
/// The size includes the probes.
size_t packedOutputBytes(const Program &program);

/// Leaves the padding of `to` alone, so that must be zero. Returns false if a spike is neither 0
/// nor 1; it is then packed as one of the two.
bool packInput(const snncc_port &input, const uint8_t *from, uint8_t *to);

/// Unpacks one row into floats. Either target may be null.
void widenOutput(const Program &program, const uint8_t *from, float *output, float *probes);

/// Keeps a launch short enough for a GPU that also drives a display, and so has a watchdog.
inline constexpr size_t kMostPassSteps = 4096;

struct PassSize {
  size_t samples = 0;
  size_t steps = 0;

  /// Scratch memory has a row for each step of a sample, and one more.
  size_t paddedRows() const { return samples * (steps + 1); }

  bool operator==(const PassSize &) const = default;
};

inline constexpr PassSize kSmallestPass{1, 1};

struct PassLimits {
  /// Returns the limits that keep every launch's threads within kGpuLargestIndex.
  static PassLimits of(const abi::GpuProgram &program);

  /// Returns the largest pass within the limits, but at least kSmallestPass. Steps are cut first,
  /// because it is samples that keep a GPU busy.
  PassSize fit(PassSize chunk) const;

  size_t samples;
  size_t paddedRows;
};

/// The memory for passes of up to `paddedRows` rows. Input and output have copies on the host.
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

/// A workspace grows to fit the chunks that it is given, as far as the GPU's memory allows.
class Workspace {
public:
  /// Throws if not even the smallest pass fits.
  explicit Workspace(const CudaDevice &device);

  /// Makes room for as much of the chunk as it can, and says how much that is.
  PassSize reserve(PassSize chunk, bool needsOutput);

  PassBuffers &buffers() { return *held; }

private:
  size_t affordableRows(bool hasOutput) const;

  const CudaDevice &device;
  /// A failed allocation lowers the limits for good, so that no later chunk repeats it.
  PassLimits limits;
  std::optional<PassBuffers> held;
};

} // namespace snncc::runtime::cuda
