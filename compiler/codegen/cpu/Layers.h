// Code that runs a model's layers and loops over a block of steps.
#pragma once

#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// Runs a layer with the pool that is joined to it, or the layers of a loop.
void emitStage(const Buffers &buffers, mlir::Operation *stage, Expr steps);

} // namespace snncc::cpu
