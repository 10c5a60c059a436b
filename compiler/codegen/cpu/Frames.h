// Code that reads and writes stored frames.
#pragma once

#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// One step of a stored frame.
struct FrameRow {
  FrameRow(const Buffers &buffers, const FrameSlots &slots, Expr row)
      : code(row.code()), slots(slots), scratch(buffers.scratch), row(row) {}
  /// `frame` as the ops of a block's `step` see it.
  static FrameRow at(const Buffers &buffers, mlir::Value frame, Expr step);

  snn::FrameType type() const { return slots.type; }
  Array elements() const { return slots.rows.in(scratch)[row]; }

  /// A vector of neurons, from one whose number is a multiple of the lanes.
  Expr load(Expr neuron) const;
  void store(Expr neuron, Expr values) const;
  /// Adds an i32 to one spike or count, and gives whether that was zero.
  Expr add(Expr neuron, Expr count) const;
  void clear() const { elements().clear(slots.rows.shape.back()); }

  Code &code;
  const FrameSlots &slots;
  Expr scratch;
  Expr row;
};

/// Brings the last step of the block before into row 0 of each carried frame.
void restoreCarriedFrames(const Buffers &buffers);

/// Keeps the last step of each carried frame for the next block.
void keepCarriedFrames(const Buffers &buffers, Expr steps);

} // namespace snncc::cpu
