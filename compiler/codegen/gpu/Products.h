// Code for products, which both schedules share.
#pragma once

#include "compiler/codegen/gpu/Frames.h"
#include "compiler/codegen/gpu/Multiplier.h"

namespace snncc::gpu {

/// What f16 weights are scaled by, so that 24-bit integers are in an f16's range.
inline constexpr int64_t kHalfWeightShift = 8;

/// One warp's tile of neurons in an `snn.int_linear`.
class IntProductTile {
public:
  /// `weights` is the product's matrix, in global or in shared memory.
  IntProductTile(const Workspace &space, snn::IntLinearOp product, const Array &weights, Expr tile,
                 Expr lane);

  /// Loads all the tile's weights here, for every later `compute`.
  void holdWeightsInRegisters();

  /// Computes `tiles` tiles of rows from `first`, and stores those before `end`.
  void compute(Expr first, int64_t tiles, Expr end) const;

private:
  using LimbFragments = llvm::SmallVector<WeightFragments, 4>;
  struct Rows;
  class Sums;

  LimbFragments loadWeights(Expr input) const;
  void accumulate(const Sums &sums, const Rows &rows, const LimbFragments &weights,
                  Expr input) const;
  void accumulateRange(const Sums &sums, const Rows &rows, Expr begin, int64_t size) const;
  mlir::Type totalType() const;
  void store(Expr total, Expr neuron, Expr row) const;

  Code &code;
  Workspace space;
  mutable snn::IntLinearOp product;
  Multiplier multiplier;
  Array matrix;
  int64_t limbs;
  Expr neuron; // The lane's first.
  llvm::SmallVector<LimbFragments, 0> held;
};

/// A thread computes this many adjacent neurons of a real product, for one row.
inline constexpr int64_t kRealNeuronsPerThread = 4;

inline int64_t realThreadsPerRow(snn::LinearOp product) {
  return llvm::divideCeil(product.getType().getSize(), kRealNeuronsPerThread);
}

void computeRealProduct(const Workspace &space, snn::LinearOp product, const Array &weights,
                        Expr row, Expr thread);

} // namespace snncc::gpu
