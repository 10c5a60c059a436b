// Code that steps a vector of a map's neurons, whose state is in memory.
#pragma once

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

/// Sets one of `Storage::faults` if the condition holds. Several threads may do so at once.
void recordFault(const Buffers &buffers, const Slot &fault, Expr condition);

class Cells {
public:
  Cells(const Buffers &buffers, snn::LayerOp layer);

  MapStep step(snn::MapOp cell, llvm::ArrayRef<Expr> inputs, Tile tile, int64_t vector);

  llvm::SmallVector<Expr> load(snn::MapOp cell, Tile tile, int64_t vector) const;
  void store(snn::MapOp cell, llvm::ArrayRef<Expr> state, Tile tile, int64_t vector) const;

  /// Computes a step from `state`, and stores nothing. The next state is right only where the
  /// output is zero, which spares it the reset and the wait for the threshold.
  MapStep stepSilently(snn::MapOp cell, Expr input, llvm::ArrayRef<Expr> state, Tile tile,
                       int64_t vector) const;

  /// Returns an i32 for each neuron that is zero only if the neuron is at rest: a step from `state`
  /// without input would give no spike and change no bit, and so would all later ones.
  Expr unrest(snn::MapOp cell, llvm::ArrayRef<Expr> state, Tile tile, int64_t vector) const;

  /// Sets the fault of each cell whose count has gone out of range.
  void recordFaults() const;

private:
  llvm::SmallVector<Expr> parametersOf(snn::MapOp cell, Tile tile, int64_t vector) const;

  Code &code;
  const Buffers &buffers;
  /// The bitwise OR of all the counts of each counting cell, which shows an overflow.
  llvm::MapVector<mlir::Operation *, Variable> countBits;
};

} // namespace snncc::cpu
