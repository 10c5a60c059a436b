// Code for products that cost what their synapses cost: sparse matrices, and those with delays.
//
// Each input has a list of synapses for each tile of neurons. A synapse is a weight and a target,
// which is the place of the sum that it adds to. With delays, a tile has a ring of future sums with
// a row for each delay, and a target counts from the current row. The ring is twice that long, so
// no target wraps: a step's sums are its row in the first half plus that in the second.
#pragma once

#include "compiler/codegen/common/Parameters.h"
#include "compiler/codegen/cpu/Frames.h"

namespace snncc::cpu {

class SynapseLists {
public:
  explicit SynapseLists(snn::IntProductOp product);

  /// Builds the lists. The weights must come as `abi::Nonzeros`.
  void prepare(const Buffers &buffers, const WeightArrays &arrays) const;
  /// Stores the product's result for one tile at one step.
  void step(const Buffers &buffers, Expr tileIndex, Expr step) const;
  /// Fills empty rings with what the spikes in the history have yet to deliver.
  void resume(const Buffers &buffers) const;

  int64_t inputs;
  int64_t tile;
  int64_t tiles;
  /// The number of different delays, zero included.
  int64_t delays;

private:
  void forEachSynapse(const Buffers &buffers, Expr input, Expr tileIndex, int64_t atOnce,
                      llvm::function_ref<void(Expr target, Expr weight)> body) const;
  void prefetch(const Buffers &buffers, const FrameRow &input, Expr tileIndex) const;
  void deliver(const Buffers &buffers, const FrameRow &input, Expr tileIndex,
               const Array &sums) const;
  void storeResults(const Buffers &buffers, Expr tileIndex, Expr step,
                    llvm::function_ref<Expr(Expr neuron, int64_t lanes)> sumsAt) const;

  mutable snn::IntProductOp product;
};

} // namespace snncc::cpu
