// The machines that --target names.
#pragma once

#include "compiler/target/Cpu.h"
#include "compiler/target/Gpu.h"

#include <optional>

namespace snncc {

/// A release of the Jetsons' software, which fixes the driver.
struct JetPack {
  llvm::StringRef release;
  /// 10020 for CUDA 10.2.
  uint32_t cudaVersion;
  PtxVersion newestPtx;
};

struct Platform {
  llvm::StringRef name;
  const CpuArchitecture *cpu;
  llvm::SmallVector<const GpuTarget *> gpus; // Oldest first.
  /// For a Jetson, the oldest software on which its programs must run.
  std::optional<JetPack> oldestJetPack;
};

llvm::ArrayRef<Platform> platforms();

} // namespace snncc
