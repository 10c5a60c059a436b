// Code that reads and writes stored frames, and lists their events.
#pragma once

#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// One step of a stored frame.
class FrameRow {
public:
  FrameRow(const Buffers &buffers, const FrameSlots &slots, Expr row);
  /// `frame` as the ops of a block's `step` see it.
  static FrameRow at(const Buffers &buffers, mlir::Value frame, Expr step);

  snn::FrameType type() const { return slots.type; }
  Array elements() const { return slots.rows.in(scratch)[row]; }

  /// A vector of neurons, from one whose number is a multiple of the lanes.
  Expr load(Expr neuron) const;
  void store(Expr neuron, Expr values) const;

  /// Appends the row's events to those of the rows before, if the frame has a list.
  void listEvents() const;
  /// Emits `body` for the index of each neuron that is not zero.
  void forEachEvent(llvm::function_ref<void(Expr)> body) const;
  Expr eventCount() const;
  /// The sum of the row's spikes or counts.
  Expr total() const;

private:
  /// A short mask as one integer.
  Expr wholeMask() const;
  Expr start(Expr of) const { return slots.starts.in(scratch)[of].load(); }
  void appendEvents(Expr word, Expr first, int64_t width, const Variable &end) const;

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
