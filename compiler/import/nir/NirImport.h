// Reads a NIR model under the conventions that the user gives.
#pragma once

#include "compiler/import/Import.h"

namespace snncc {

/// Works like `importModel`, but may also throw Error.
mlir::OwningOpRef<mlir::ModuleOp> importNir(const ModelSource &source, mlir::MLIRContext &context);

} // namespace snncc
