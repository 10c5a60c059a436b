// Runs generated code on an NVIDIA GPU.
#pragma once

#include "runtime/core/Device.h"
#include "runtime/core/Weights.h"
#include "runtime/cuda/Kernels.h"

namespace snncc::cuda {

/// A GPU that holds the program's kernels and weights. Only a self-test shows that it works.
class CudaDevice final : public core::Device {
public:
  CudaDevice(Gpu gpu, const core::Program &program, const core::Weights &weights);

  const char *name() const override { return gpu.name.c_str(); }
  bool isReproducible() const override { return plan().reproducible(); }
  core::Tiling tiling() const override;
  std::unique_ptr<core::Executor> makeExecutor(const core::ExecutorOptions &options) const override;

  const abi::GpuProgram &plan() const { return *kernels.image().program; }

  const Gpu gpu;
  const core::Program &program;
  const Kernels kernels;
  const Buffer prepared;
};

} // namespace snncc::cuda
