// Keeps LLVM from transformations that would cost time or change a bit.
#pragma once

#include "llvm/IR/Function.h"

namespace snncc {

/// Unrolled, the copies of many small matrices would form one block, and LLVM's scheduler takes
/// quadratic time on that.
void keepLoopsRolled(llvm::Function &function);

/// For AArch64, after the optimiser. Instruction selection would make `fminnm` of `x < 0 ? x : 0`,
/// which treats -0 and a signalling NaN otherwise. It leaves a choice between integers alone.
void selectOnBits(llvm::Function &function);

} // namespace snncc
