// How a window is cut into passes, the pieces that the kernels take at once.
#pragma once

#include "runtime/abi/gpu_generated.h"

namespace snncc::cuda {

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
  /// Those that keep every launch's threads within kGpuLargestIndex.
  static PassLimits of(const abi::GpuProgram &program);

  /// The largest pass within the limits, but never less than the smallest. Steps give way first,
  /// because it is samples that keep a GPU busy.
  PassSize fit(PassSize window) const;

  size_t samples;
  size_t paddedRows;
};

} // namespace snncc::cuda
