// Keeps LLVM from transformations that would cost time or change a bit.
#pragma once

#include "llvm/IR/Function.h"

namespace snncc {

/// Unrolled, the copies of many small matrices would form one block, and LLVM's scheduler takes
/// quadratic time on that.
void keepLoopsRolled(llvm::Function &function);

/// LLVM turns `min(min(x, c), c)` into `min(x, c)`, even if the two selects treat a NaN
/// differently. A fence after each hides it from the next while the optimiser runs.
void fenceMinimaAndMaxima(llvm::Function &function);
void removeFences(llvm::Function &function);

/// Rewrites the selects that look like a float min or max to work on integers. It runs for AArch64,
/// after the optimiser. Instruction selection would turn `x < 0 ? x : 0` into `fminnm`, which
/// differs for -0 and a signalling NaN.
void selectOnBits(llvm::Function &function);

} // namespace snncc
