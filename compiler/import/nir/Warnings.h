// Points out what is allowed in a NIR model, but probably not meant.
#pragma once

#include "compiler/import/nir/Flatten.h"

namespace snncc::nir {

/// Takes a graph from which a model has been built.
void warnAboutModel(const Graph &graph, const Wiring &wiring,
                    llvm::ArrayRef<Conventions> conventions, mlir::MLIRContext &context);

} // namespace snncc::nir
