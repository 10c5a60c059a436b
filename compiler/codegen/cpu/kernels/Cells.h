// Code that steps a vector of a map's neurons, whose state is in memory.
#pragma once

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

class Cells {
public:
  Cells(const Buffers &buffers, snn::ModelOp model);

  MapStep step(snn::MapOp cell, llvm::ArrayRef<Expr> inputs, Tile tile, int64_t vector);

  /// Returns an i32 for each neuron that is zero only if the neuron is at rest: a step from `state`
  /// without input would give no spike and change no bit, and so would all later ones.
  Expr unrest(snn::MapOp cell, llvm::ArrayRef<Expr> state, Tile tile, int64_t vector) const;

  /// Returns the fault code of the first cell whose count went out of range, or zero.
  Expr fault() const;

private:
  llvm::SmallVector<Expr> parametersOf(snn::MapOp cell, Tile tile, int64_t vector) const;

  Code &code;
  const Buffers &buffers;
  /// The bitwise OR of all the counts of each counting cell, which shows an overflow.
  llvm::MapVector<mlir::Operation *, Variable> countBits;
};

} // namespace snncc::cpu
