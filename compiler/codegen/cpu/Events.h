// Code that walks the events which an integer product sums at one step.
#pragma once

#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

struct Event {
  Expr input;
  /// An i32. Null where every count is one.
  Expr count;
};

/// Through a routed gather, these are its input's events, and several may name the same input.
class Events {
public:
  Events(const Buffers &buffers, mlir::Value frame, Expr step);

  void forEach(llvm::function_ref<void(Event)> body) const;
  bool haveCounts() const { return row.type().getKind() == snn::ValueKind::Counts; }

  /// These include any that a route drops.
  Expr number() const;
  Expr total() const;

private:
  void forEachNeuron(llvm::function_ref<void(Expr)> body) const;
  /// A short mask as one integer.
  Expr wholeMask() const;
  Expr start(Expr of) const { return row.slots.starts.in(row.scratch)[of].load(); }

  const Buffers &buffers;
  mutable snn::GatherOp route;
  FrameRow row;
};

} // namespace snncc::cpu
