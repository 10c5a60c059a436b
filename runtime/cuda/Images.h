// Chooses which of a program's cubins and PTX to offer to a GPU's driver.
#pragma once

#include "runtime/abi/descriptor_generated.h"
#include "runtime/cuda/Gpu.h"

#include <vector>

namespace snncc::cuda {

/// Code that the driver can be asked to load.
struct Image {
  /// Among the descriptor's GPU programs.
  size_t programIndex = 0;
  const abi::GpuProgram *program = nullptr;
  /// Null for the program's PTX.
  const abi::Cubin *cubin = nullptr;

  /// "cubin for sm_86" or "PTX 7.0 for sm_80".
  std::string describe() const;
};

/// Best first: a cubin of the program that suits the GPU best, if one is compatible; its PTX; and
/// the PTX of each other program that the GPU can run. Empty if there is none.
std::vector<Image> chooseImages(const abi::Descriptor &descriptor, const Capabilities &gpu);

/// The first release of CUDA, numbered as Driver::version, whose driver is sure to read the PTX.
int releaseThatReads(uint32_t ptxVersion);

/// Every stage's launches, in order.
std::vector<const abi::GpuLaunch *> launchesOf(const abi::GpuProgram &program);

} // namespace snncc::cuda
