// What lowering leaves in a module for the code that links it: the names of functions, and
// attributes that say how to call them.
#pragma once

#include "runtime/abi/gpu_generated.h"

#include "mlir/IR/BuiltinOps.h"

#include <array>
#include <vector>

namespace snncc {

/// This function is an `abi::Prepare`, both for the CPU and for a GPU.
inline constexpr llvm::StringRef kPrepareName = "prepare";

/// The functions of an `abi::CpuKernels`, in its order.
inline constexpr std::array<llvm::StringRef, 3> kCpuKernelNames = {kPrepareName, "reset",
                                                                   "advance"};

inline constexpr llvm::StringRef kKernelModuleName = "kernels";

/// The module's `snn.sizes`. The descriptor's schema explains the fields.
struct KernelSizes {
  int64_t preparedBytes;
  int64_t stateBytes;
  int64_t scratchBytes; // On a GPU, this is the size for each row.
  int64_t blockSteps;   // This is zero in a GPU's general schedule, which has no blocks.
  std::vector<abi::StatePlace> statePlaces;

  static KernelSizes of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;
};

/// A GPU kernel's `snn.launch`; see `abi::GpuLaunch`. Kernels are launched in the module's order.
struct Launch {
  int64_t threadsPerBlock;
  int64_t sharedBytes;
  abi::Extent extent;
  int64_t group;
  int64_t threadsPerGroup;
  /// Kernels that share a nonzero loop number are launched together, once for each step.
  int64_t loop;

  static std::optional<Launch> of(mlir::Operation *kernel);
  void attachTo(mlir::Operation *kernel) const;
};

} // namespace snncc
