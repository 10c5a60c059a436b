#include "runtime/cuda/Passes.h"

#include "runtime/abi/GpuKernels.h"
#include "runtime/cuda/Images.h"

#include <algorithm>

namespace snncc::cuda {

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

PassSize PassLimits::fit(PassSize window) const {
  const size_t rows = std::max(paddedRows, kSmallestPass.paddedRows());
  const size_t fitting = std::min({window.samples, samples, rows / 2});
  return {fitting, std::min({window.steps, kMostPassSteps, rows / fitting - 1})};
}

} // namespace snncc::cuda
