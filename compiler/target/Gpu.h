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
  llvm::StringRef weights, inputs; // These are PTX's names for the types.
  Sm firstSm;
  PtxVersion firstPtx;

  /// Returns text such as "m16n8k32".
  std::string shape() const;
  /// Returns text such as "m16n8k32 (s8 x u8)".
  std::string name() const;
};

struct GpuTarget {
  Sm sm;
  llvm::StringRef devices;
  /// The first PTX version that can name this GPU as its .target.
  PtxVersion firstPtx;
  /// The architecture that LLVM compiles for. It equals `sm`, unless LLVM does not know that.
  Sm llvmSm;
  /// A Jetson's GPU, which the default build leaves out.
  bool isTegra;
  /// Whether dp4a exists in hardware. sm_62 assembles the instruction, but emulates it.
  bool hasDp4a;
  int64_t sharedBytesPerBlock;
  int64_t registersPerBlock;

  static constexpr int64_t kWarpSize = 32;
  static constexpr int64_t kThreadsPerBlock = 1024;
  static constexpr int64_t kRegistersPerThread = 255;

  llvm::SmallVector<const Mma *> legalMmas() const;
};

/// The oldest comes first.
llvm::ArrayRef<GpuTarget> gpuTargets();

/// Takes a name such as "sm_86", and returns null if it is unknown.
const GpuTarget *findGpuTarget(llvm::StringRef name);

} // namespace snncc
