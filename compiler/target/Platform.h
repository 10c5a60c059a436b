// The machines that --target names.
#pragma once

#include "compiler/target/Cpu.h"
#include "compiler/target/Gpu.h"

#include <optional>

namespace snncc {

/// A release of the Jetsons' software, which fixes the driver.
struct JetPack {
  llvm::StringRef release;
  /// CUDA 10.2 is written 10020.
  uint32_t cudaVersion;
  PtxVersion newestPtx;
};

struct Platform {
  llvm::StringRef name;
  const CpuArchitecture *cpu;
  llvm::SmallVector<const GpuTarget *> gpus; // The oldest comes first.
  /// A Jetson's programs must run on this release and all later ones.
  std::optional<JetPack> oldestJetPack;
};

llvm::ArrayRef<Platform> platforms();

} // namespace snncc
