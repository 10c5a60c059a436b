// Points out what is allowed in a NIR model, but probably not meant.
#pragma once

#include "compiler/import/nir/graph/Flatten.h"

namespace snncc::nir {

/// Takes a graph and the model that has been built from it.
void warnAboutModel(const Graph &graph, const Wiring &wiring,
                    llvm::ArrayRef<Conventions> conventions, mlir::ModuleOp built);

} // namespace snncc::nir
