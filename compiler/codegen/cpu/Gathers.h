// Code for `snn.gather`.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

/// One step of a gather. Its inputs are first widened into one row of 32-bit values, which with a
/// history is the newest row of a ring buffer.
class Gather {
public:
  /// Emits the widening.
  Gather(const Buffers &buffers, snn::GatherOp op, Expr step);

  Expr result(Tile tile, int64_t vector) const;

private:
  Expr pick(Expr entries) const;

  Code &code;
  const Buffers &buffers;
  mutable snn::GatherOp op;
  /// The rows, then a zero, then where the newest row starts.
  Array values;
  int64_t size;
  Expr newest;
};

/// One step of a routed layer: adds each event of its input to the output that takes it.
void routeEvents(const Buffers &buffers, snn::LayerOp layer, Expr step);

} // namespace snncc::cpu
