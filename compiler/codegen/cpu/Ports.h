// Code that takes a block of the caller's input, and gives a block of output.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// Stores `input` as `frame`, and returns whether it held a value that its kind excludes.
Expr readInput(const Buffers &buffers, mlir::Value frame, Expr input, Expr steps);

/// Writes each step of `frame` to `output`, unless that is null.
void writeOutput(const Buffers &buffers, mlir::Value frame, Expr output, Expr steps);

/// Folds each step of `frame` into `summary`.
void summarizeOutput(const Buffers &buffers, mlir::Value frame, Expr summary, Expr reduction,
                     Expr steps);

} // namespace snncc::cpu
