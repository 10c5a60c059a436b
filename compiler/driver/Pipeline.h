// The order of the passes, defined once for snncc and snncc-opt.
#pragma once

#include "mlir/Pass/PassManager.h"

namespace snncc {

void registerDialects(mlir::DialectRegistry &registry);

/// Registers each pass, and each pipeline below under the name in its comment.
void registerPassesAndPipelines();

/// `snn-prepare`: from a source model to layers of cells and products in their number formats.
/// Every target starts from its result.
void addPreparePipeline(mlir::OpPassManager &passes);

/// `snn-to-cpu`: on to kernels in scf and vector, for one instruction set.
void addCpuPipeline(mlir::OpPassManager &passes, llvm::StringRef isa);

/// `snn-to-llvm`: on to the LLVM dialect.
void addLlvmPipeline(mlir::OpPassManager &passes);

} // namespace snncc
