// Code for products, which both schedules share.
#pragma once

#include "compiler/codegen/gpu/Frames.h"
#include "compiler/codegen/gpu/Multiplier.h"

namespace snncc::gpu {

/// What f16 weights are scaled by, so that 24-bit integers are in an f16's range.
inline constexpr int64_t kHalfWeightShift = 8;

/// The rows of an integer GEMM: where their inputs come from, and where their sums go.
struct GemmRows {
  /// 16 bytes of one plane of the counts, from input `first` on, as a vector of words.
  std::function<Expr(Expr row, int64_t plane, Expr first)> load;
  /// Takes the sum as an f32.
  std::function<void(Expr row, Expr neuron, Expr sum)> store;
};

/// For a product without a window: the rows of its frames.
GemmRows frameRows(const Workspace &space, snn::IntLinearOp product);

Expr scaleAndBias(const Workspace &space, mlir::Operation *product, Expr neuron, Expr sum);

/// One warp's tile of neurons in an `snn.int_linear`.
class IntProductTile {
public:
  /// `weights` is the product's matrix, in global or in shared memory.
  IntProductTile(const Workspace &space, snn::IntLinearOp product, const Array &weights, Expr tile,
                 Expr lane);

  /// Loads all the tile's weights here, for every later `compute`.
  void holdWeightsInRegisters();

  /// Computes `tiles` tiles of rows from `first`, and stores those before `end`.
  void compute(const GemmRows &rows, Expr first, int64_t tiles, Expr end) const;

private:
  using LimbFragments = llvm::SmallVector<WeightFragments, 4>;
  /// Gives the lane's fragments of a tile of rows, from an input on.
  using Inputs = llvm::function_ref<llvm::SmallVector<Fragment, 2>(int64_t tile, Expr input)>;
  class Sums;

  LimbFragments loadWeights(Expr input) const;
  void accumulate(const Sums &sums, Inputs inputs, const LimbFragments &weights, Expr input) const;
  void accumulateRange(const Sums &sums, Inputs inputs, Expr begin, int64_t size) const;
  mlir::Type totalType() const;

  Code &code;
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
