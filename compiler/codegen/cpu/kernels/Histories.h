// Code for `snn.history`.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// One step of a history, whose ring holds 32-bit values.
class History {
public:
  /// Emits the copy of the step's frame into the ring.
  History(const Buffers &buffers, snn::HistoryOp op, Expr step);

  Expr result(Tile tile, int64_t vector) const;

private:
  /// Maps an entry, counted from the start of the newest row, to its place in the ring.
  Expr placeOf(Expr entry) const;
  Expr pick(Expr entries) const;

  Code &code;
  const Buffers &buffers;
  mutable snn::HistoryOp op;
  /// The ring's rows, followed by the offset of the newest row.
  Array values;
  int64_t rowSize;
  int64_t ringSize;
  Expr newest;
};

} // namespace snncc::cpu
