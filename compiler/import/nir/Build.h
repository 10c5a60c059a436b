// Builds the model that a graph stands for under some conventions.
#pragma once

#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

/// Returns a module with one `snn.model` of one scan, or throws Error. It reports nothing to
/// `context`, so many conventions can be tried on one graph.
mlir::OwningOpRef<mlir::ModuleOp> buildModel(const Graph &graph, Wiring wiring,
                                             llvm::ArrayRef<Conventions> conventions,
                                             snn::ValueKind inputKind, mlir::MLIRContext &context);

} // namespace snncc::nir
