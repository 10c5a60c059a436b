#pragma once

#include "compiler/driver/pipeline/Compile.h"
#include "compiler/target/Platform.h"

namespace snncc {

/// What `--explain` prints: each layer's equations, its number format, and each target's code.
std::string explain(mlir::ModuleOp source, const CompiledModel &compiled,
                    const Decisions &decisions, const Platform &platform);

} // namespace snncc
