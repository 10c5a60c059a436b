// Imports an ONNX graph as one scan. docs/architecture.md has the stages.
#pragma once

#include "compiler/import/Import.h"

namespace snncc {

/// Throws an `Error` or an `ErrorList`, or reports a diagnostic and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(const ModelSource &source, mlir::MLIRContext &context);

} // namespace snncc
