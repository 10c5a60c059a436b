// Code that walks the neurons of a frame that are not zero.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

struct Event {
  Expr input;
  /// The count is an i32, or null where every count is one. For a frame of reals it is the value.
  Expr count;
};

class Events {
public:
  /// Takes all events of a row.
  explicit Events(const FrameRow &row);
  /// Takes those that the first `number` entries of `list` name.
  Events(const FrameRow &row, const Array &list, Expr number);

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

  FrameRow row;
  /// A short mask has no list.
  std::optional<Array> list;
  Range entries;
  Expr totalCount;
};

} // namespace snncc::cpu
