#pragma once

#include "dialect/Ops.h"

namespace snncc::reference {

/// Returns the ops on which a model's output depends, in any step. A compiled program leaves the
/// others out, so nothing that is wrong with their values is an error.
llvm::DenseSet<mlir::Operation *> neededOps(snn::ModelOp model);

} // namespace snncc::reference
