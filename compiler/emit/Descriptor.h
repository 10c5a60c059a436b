// Describes a compiled model to the runtime; see runtime/abi/descriptor.fbs.
#pragma once

#include "compiler/codegen/cpu/Kernels.h"
#include "compiler/target/Cpu.h"
#include "dialect/Ops.h"

namespace snncc {

/// A model lowered for one instruction set, down to the LLVM dialect.
struct CpuVariant {
  const CpuIsa *isa;
  mlir::OwningOpRef<mlir::ModuleOp> kernels;
};

/// `model` is the one from which the variants were lowered.
flatbuffers::DetachedBuffer buildDescriptor(snn::ModelOp model, uint64_t signature,
                                            llvm::ArrayRef<CpuVariant> variants);

} // namespace snncc
