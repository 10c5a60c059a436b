// Code for the ops that read other places of their frames: views, reductions, products of two
// frames, and maps that broadcast. It serves any number of lanes, and so any target.
#pragma once

#include "compiler/code/Code.h"
#include "dialect/Ops.h"

namespace snncc {

/// The positions of a result that are computed at once, and how a back end reads a stored frame.
struct Lanes {
  /// A multiple of `count`. They may reach past the result's end, where any value will do.
  Expr first;
  int64_t count;
  /// Gives one value or `count` adjacent ones, from an i32 position on. The last may lie in the
  /// frame's padding.
  llvm::function_ref<Expr(mlir::Value frame, Expr position, int64_t count)> load;
};

/// The type in which the values of a frame are moved and added up: f32 or i32.
mlir::Type wideTypeOf(snn::FrameType frame);
/// To the wide type of `frame`, and back to the type of its values.
Expr widenFor(snn::FrameType frame, Expr value);
Expr narrowFor(snn::FrameType frame, Expr wide);

/// The values of a map's input.
Expr gatherOperand(mlir::OpOperand &operand, const Lanes &lanes);

/// The result of an op that gathers, other than a history.
Expr gatherResult(mlir::Operation *op, const Lanes &lanes);

} // namespace snncc
