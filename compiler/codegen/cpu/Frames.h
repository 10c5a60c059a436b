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
  /// One neuron or a vector of them, from any neuron.
  Expr loadAt(Expr neuron, int64_t lanes) const;
  void store(Expr neuron, Expr values) const;
  /// Adds an i32 to one spike or count, and gives whether that was zero.
  Expr add(Expr neuron, Expr count) const;
  void clear() const { elements().clear(slots.rows.shape.back()); }

  Code &code;
  const FrameSlots &slots;
  Expr scratch;
  Expr row;
};

/// Comes before a block of `frame` is written, since its memory has held others. If the frame is
/// carried, it brings the last step of the block before into row 0.
void openFrame(const Buffers &buffers, mlir::Value frame);

/// Comes after that. It keeps the last step of a carried frame for the next block.
void closeFrame(const Buffers &buffers, mlir::Value frame, Expr steps);

} // namespace snncc::cpu
