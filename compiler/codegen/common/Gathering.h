// Code for the ops that read their operands at other positions than the one that they write: views,
// reductions, products of two frames, and maps that broadcast. It serves any number of lanes, and
// so any target.
#pragma once

#include "compiler/code/Code.h"
#include "dialect/Ops.h"

namespace snncc {

/// The positions of a result that are computed at once, and how a back end reads a stored frame.
struct Lanes {
  /// The first position, a multiple of `count`. Lanes past the result's end may get any value.
  Expr first;
  int64_t count;
  /// Gives one value or `count` adjacent ones, from an i32 position on. The last may lie in the
  /// frame's padding.
  llvm::function_ref<Expr(mlir::Value frame, Expr position, int64_t count)> load;
};

/// Returns the frame's wide type, in which its values are moved and added up: f32 or i32.
mlir::Type wideTypeOf(snn::FrameType frame);
/// These convert to the wide type of `frame`, and back to the type of its values.
Expr widenFor(snn::FrameType frame, Expr value);
Expr narrowFor(snn::FrameType frame, Expr wide);

/// Loads the values that a map reads from `operand` at the lanes' positions.
Expr gatherOperand(mlir::OpOperand &operand, const Lanes &lanes);

/// Computes the result of any op that gathers, except a history.
Expr gatherResult(mlir::Operation *op, const Lanes &lanes);

} // namespace snncc
