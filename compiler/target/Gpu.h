// What each NVIDIA GPU can do. This is the one table; which of its choices is best is decided
// elsewhere.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace snncc {

/// A compute capability: Sm{86} is 8.6.
struct Sm {
  int number;

  std::string name() const { return "sm_" + std::to_string(number); }
  auto operator<=>(const Sm &) const = default;
};

/// PtxVersion{65} is 6.5.
struct PtxVersion {
  int number;

  std::string name() const;
  auto operator<=>(const PtxVersion &) const = default;
};

/// A form of `mma.sync`: [m x k] weights times [k x n] inputs, summed in 32 bits.
struct Mma {
  int64_t m, n, k;
  llvm::StringRef weights, inputs; // As PTX names the types.
  Sm firstSm;
  PtxVersion firstPtx;

  /// "m16n8k32"
  std::string shape() const;
  /// "m16n8k32 (s8 x u8)"
  std::string name() const;
};

struct GpuTarget {
  Sm sm;
  llvm::StringRef devices;
  /// The first that can name it as its .target.
  PtxVersion firstPtx;
  /// What LLVM compiles for in its place; the same, unless LLVM does not know it.
  Sm llvmSm;
  /// A Jetson's GPU, which the default build leaves out.
  bool isTegra;
  /// In hardware. sm_62 assembles the instruction, but emulates it.
  bool hasDp4a;
  int64_t sharedBytesPerBlock;
  int64_t registersPerBlock;

  static constexpr int64_t kWarpSize = 32;
  static constexpr int64_t kThreadsPerBlock = 1024;
  static constexpr int64_t kRegistersPerThread = 255;

  llvm::SmallVector<const Mma *> legalMmas() const;
};

/// Oldest first.
llvm::ArrayRef<GpuTarget> gpuTargets();

/// By a name such as "sm_86"; null if there is none.
const GpuTarget *findGpuTarget(llvm::StringRef name);

} // namespace snncc
