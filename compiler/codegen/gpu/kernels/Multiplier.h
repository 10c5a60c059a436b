// The instructions that multiply a tile, behind one interface.
//
// Lane 4g + q of a warp ends up with four sums: of neurons g and g + 8, in rows 2q and 2q + 1. That
// is how an mma leaves them, and the other instructions follow suit.
//
// A sum does not care in which order it takes its inputs. So where an mma's fragments interleave
// the inputs among the lanes, each lane here simply takes 16 adjacent ones, of the weights and of
// the frame alike, and reads them with wide loads.
#pragma once

#include "compiler/codegen/gpu/Storage.h"

#include <array>

namespace snncc::gpu {

/// 16 adjacent weights or inputs in a lane's registers, as 32-bit words.
using Fragment = llvm::SmallVector<Expr, 8>;

/// The weights of neurons g and g + 8.
using WeightFragments = std::array<Fragment, 2>;

/// The index is 2 * (which neuron) + (which row).
using LaneSums = std::array<Expr, 4>;

/// Returns where a weight lies in its matrix, as a neuron and an input. An mma takes the words of a
/// lane's two neurons alternately from adjacent registers. So they alternate in memory too, over
/// the 16 inputs of both rows, and no register has to be moved.
std::pair<Expr, Expr> placeOfWeight(snn::IntProductOp product, Expr neuron, Expr input);

class Multiplier {
public:
  Multiplier(snn::IntProductOp product, Expr lane);

  /// These give the lane's first neuron and first row in a tile.
  Expr firstNeuron() const { return lane / 4; }
  Expr firstRow() const { return lane % 4 * 2; }

  /// These give the number of inputs that a warp covers in one `accumulate`, and the lane's first.
  int64_t depth() const { return usesMma() ? kTileDepth : kLaneDepth; }
  Expr firstInput() const { return usesMma() ? lane % 4 * kLaneDepth : lane.like(0); }

  /// Returns the rows of a tile whose inputs the lane must load.
  llvm::SmallVector<Expr> inputRows() const;

  /// `upper` and `lower` point at the lane's first input in the rows of its two neurons.
  WeightFragments loadWeights(const Array &upper, const Array &lower) const;
  /// Converts 16 input bytes, given as a vector of words.
  Fragment toInputs(Expr bytes) const;

  mlir::Type sumType() const;
  LaneSums accumulate(LaneSums sums, const WeightFragments &weights,
                      llvm::ArrayRef<Fragment> inputs) const;

private:
  bool usesMma() const { return k != 0; }
  LaneSums accumulateWithMma(LaneSums sums, const WeightFragments &weights,
                             const Fragment &inputs) const;
  Expr dot(Expr weights, Expr inputs, Expr sum) const;

  Code &code;
  Expr lane;
  bool halves;
  bool hasDp4a;
  /// The mma's shape, or zeros if there is no mma.
  int64_t m = 0;
  int64_t k = 0;
};

} // namespace snncc::gpu
