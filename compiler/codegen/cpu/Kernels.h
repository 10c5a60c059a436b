// What snn-lower-to-cpu leaves in a module, for the code that links it.
#pragma once

#include "mlir/IR/BuiltinOps.h"

#include <array>

namespace snncc::cpu {

/// The functions of an `abi::CpuKernels`, in its order.
inline constexpr std::array<llvm::StringRef, 3> kKernelNames = {"prepare", "reset", "advance"};

struct KernelSizes {
  int64_t preparedBytes;
  int64_t stateBytes;
  int64_t scratchBytes;
  int64_t blockSteps;

  static KernelSizes of(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;
};

} // namespace snncc::cpu
