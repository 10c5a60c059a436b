// The three things that lowering for a GPU generates.
#pragma once

#include "compiler/codegen/gpu/Storage.h"

namespace snncc::gpu {

/// Emits the body of the host's `abi::Prepare`.
void emitPrepare(snn::ModelOp model, const Storage &storage, Expr arrays, Expr prepared);

/// Emits a kernel for each layer, with the frames in global memory. It takes a model of any size.
void emitGeneralKernels(Code &code, mlir::Operation *kernelModule, snn::ScanOp scan,
                        const Storage &storage);

/// Emits one kernel, in which a thread block takes a few samples through all layers and all steps.
void emitFusedKernel(Code &code, mlir::Operation *kernelModule, snn::ScanOp scan,
                     const Storage &storage);

} // namespace snncc::gpu
