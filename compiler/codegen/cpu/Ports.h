// Code for the model's ports, which are its input and outputs, one block of steps at a time.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// Stores the input as the scan's first frame, and records a fault for a spike above 1.
void readInput(const Buffers &buffers, snn::ScanOp scan, Expr steps);

/// Writes each step of the scan's output and probes to `output`, unless that is null.
void writeOutputs(const Buffers &buffers, snn::ScanOp scan, Expr output, Expr steps);

/// Folds each step of `frame` into `summary`.
void summarizeOutput(const Buffers &buffers, mlir::Value frame, Expr summary, Expr reduction,
                     Expr steps);

} // namespace snncc::cpu
