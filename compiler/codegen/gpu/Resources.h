// What a fused kernel needs of a thread block, and the search for a tiling that fits.
#pragma once

#include "compiler/codegen/gpu/Storage.h"
#include "compiler/target/Gpu.h"

namespace snncc::gpu {

/// The decisions of a fused schedule.
struct FusedTiling {
  int64_t samples;
  int64_t blockSteps;
  int64_t warps;
  /// For each product.
  llvm::MapVector<mlir::Operation *, snn::Residence> residences;

  static FusedTiling of(snn::ScanOp scan);
  void attachTo(snn::ScanOp scan) const;

  int64_t threads() const { return warps * GpuTarget::kWarpSize; }
  /// How many of a frame's neurons, over the block's samples, each thread takes.
  int64_t turnsFor(mlir::Value frame) const;
};

/// The frames, then the weights that reside there.
struct SharedMemory {
  SharedMemory(const Storage &storage, const FusedTiling &tiling);

  Layout layout;
  Slot frames;
  llvm::MapVector<mlir::Operation *, Slot> weights;
};

struct Resources {
  /// An estimate, for each thread.
  int64_t registers;
  int64_t registerLimit;
  int64_t sharedBytes;
  int64_t sharedLimit;

  bool fitsRegisters() const { return registers <= registerLimit; }
  bool fitsSharedMemory() const { return sharedBytes <= sharedLimit; }
  bool fits() const { return fitsRegisters() && fitsSharedMemory(); }
};

struct FusedPlan {
  FusedTiling tiling;
  Resources resources;
};

/// The best plan that fits or, if none does, the one that comes nearest.
FusedPlan planFusion(snn::ScanOp scan, const GpuTarget &target);

} // namespace snncc::gpu
