// All that the passes make of a model, from which its files are written.
#pragma once

#include "compiler/codegen/Kernels.h"
#include "compiler/emit/weights/Signature.h"
#include "compiler/target/Cpu.h"
#include "compiler/target/Gpu.h"
#include "dialect/Module.h"

namespace snncc {

/// The model lowered for one instruction set, down to the LLVM dialect.
struct CpuVariant {
  const CpuIsa *isa;
  mlir::OwningOpRef<mlir::ModuleOp> kernels;
};

struct GpuKernel {
  std::string name;
  Launch launch;
};

struct Cubin {
  Sm sm;
  /// The release of its ptxas: 12090 for 12.9.
  uint32_t cudaVersion;
  std::vector<uint8_t> data;
};

/// The model lowered for all GPUs that take the same schedule and instructions.
struct GpuProgram {
  llvm::SmallVector<const GpuTarget *> targets; // Oldest first.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  bool isFused = false;
  bool isReproducible = true;
  Sm ptxSm{};
  PtxVersion ptxVersion{};
  std::vector<GpuKernel> kernels;
  std::string ptx;
  std::vector<Cubin> cubins;
};

struct CompiledModel {
  /// After the passes that know no target.
  mlir::OwningOpRef<mlir::ModuleOp> prepared;
  NumberFormats formats;
  /// Of the source; see Structure.h.
  std::vector<std::string> structure;
  /// Of the source too: the values in its parameters.
  int64_t parameterCount = 0;
  bool isFromNir = false;
  std::vector<CpuVariant> cpuVariants;
  std::vector<GpuProgram> gpuPrograms;

  snn::ModelOp model() const { return snn::modelIn(*prepared); }
};

} // namespace snncc
