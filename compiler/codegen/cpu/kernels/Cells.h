// Code that steps a vector of a map's neurons, whose state is in memory.
#pragma once

#include "compiler/codegen/common/Elementwise.h"
#include "compiler/codegen/cpu/Storage.h"

namespace snncc::cpu {

class Cells {
public:
  Cells(const Buffers &buffers, snn::ModelOp model);

  MapStep step(snn::MapOp cell, llvm::ArrayRef<Expr> inputs, Tile tile, int64_t vector);

  /// An i32 for each neuron, which is zero only if a step from `state` without input would give
  /// no spike and change no bit. All further such steps would then do the same.
  Expr unrest(snn::MapOp cell, llvm::ArrayRef<Expr> state, Tile tile, int64_t vector) const;

  /// The fault code of the first cell whose count went out of range, or zero.
  Expr fault() const;

private:
  llvm::SmallVector<Expr> parametersOf(snn::MapOp cell, Tile tile, int64_t vector) const;

  Code &code;
  const Buffers &buffers;
  /// For each cell that counts, the bits that have been set in any of its counts.
  llvm::MapVector<mlir::Operation *, Variable> countBits;
};

} // namespace snncc::cpu
