// Reads a model that is written in the snn dialect.
#pragma once

#include "compiler/import/Import.h"

namespace snncc {

/// Works like `importModel`, but may also throw Error.
mlir::OwningOpRef<mlir::ModuleOp> importMlir(const ModelSource &source, mlir::MLIRContext &context);

} // namespace snncc
