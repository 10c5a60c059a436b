#pragma once

#include "compiler/driver/Compile.h"

namespace snncc {

/// What `--explain` prints: each layer's equations, its number format, and each target's code.
std::string explain(mlir::ModuleOp source, const CompiledModel &compiled,
                    const Decisions &decisions);

} // namespace snncc
