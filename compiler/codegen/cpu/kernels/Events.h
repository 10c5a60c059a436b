// Code that walks the neurons of a frame that are not zero.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

struct Event {
  Expr input;
  /// The count is an i32, or null where every count is one.
  Expr count;
};

class Events {
public:
  explicit Events(const FrameRow &row) : row(row) {}

  void forEach(llvm::function_ref<void(Event)> body) const;
  /// Frames of counts mostly hold only ones, which need no multiplication. This emits `body` a
  /// second time for them.
  void forEachQuickly(llvm::function_ref<void(Event)> body) const;

  Expr number() const;
  /// Returns the sum of the counts.
  Expr total() const;

private:
  bool haveCounts() const { return row.type().getKind() == snn::ValueKind::Counts; }
  void forEachNeuron(llvm::function_ref<void(Expr)> body) const;
  /// Loads a word of a mask, with its padding cleared.
  Expr wordAt(int64_t first) const;
  Expr start(Expr of) const { return row.slots.starts.in(row.scratch)[of].load(); }

  FrameRow row;
};

} // namespace snncc::cpu
