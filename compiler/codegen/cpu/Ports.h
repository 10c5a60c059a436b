// Code for the model's ports, which are its input and outputs, one block of steps at a time.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// Stores `input` as `frame`, and returns whether a value was invalid, such as a spike above 1.
Expr readInput(const Buffers &buffers, mlir::Value frame, Expr input, Expr steps);

/// Writes each step of the scan's output and probes to `output`, unless that is null.
void writeOutputs(const Buffers &buffers, snn::ScanOp scan, Expr output, Expr steps);

/// Folds each step of `frame` into `summary`.
void summarizeOutput(const Buffers &buffers, mlir::Value frame, Expr summary, Expr reduction,
                     Expr steps);

} // namespace snncc::cpu
