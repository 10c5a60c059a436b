// A GPU program's kernels, loaded on a GPU.
#pragma once

#include "runtime/abi/GpuKernels.h"
#include "runtime/core/Program.h"
#include "runtime/cuda/Images.h"

#include <memory>

namespace snncc::cuda {

/// The GPU must outlive them.
class Kernels {
public:
  /// Takes the first of the images for this GPU that loads and has all its kernels.
  static Kernels load(const Gpu &gpu, const core::Program &program);

  const Image &image() const { return loaded; }

  /// Takes some samples through some steps, and waits until that is done.
  void runPass(abi::GpuArguments arguments) const;

private:
  struct Unloader {
    const Gpu *gpu;
    void operator()(ModuleHandle handle) const { gpu->release(gpu->driver.unloadModule, handle); }
  };

  struct Launch {
    const abi::GpuLaunch *plan;
    KernelHandle kernel;
  };

  struct Stage {
    bool isPerStep;
    std::vector<Launch> launches;
  };

  Kernels(const Gpu &gpu, const Image &image);
  KernelHandle findKernel(const flatbuffers::String &name) const;
  void start(const Launch &launch, abi::GpuArguments &arguments) const;

  const Gpu &gpu;
  Image loaded;
  std::unique_ptr<OpaqueModule, Unloader> module;
  std::vector<Stage> stages;
};

} // namespace snncc::cuda
