// Code that lays the weight file's arrays out for the CPU's kernels.
#pragma once

#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// Emits the body of an `abi::Prepare`.
void emitPrepare(snn::ModelOp model, const Buffers &buffers, Expr arrays);

} // namespace snncc::cpu
