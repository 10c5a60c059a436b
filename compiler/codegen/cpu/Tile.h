// The units in which the CPU's code takes neurons and steps.
#pragma once

#include "compiler/code/Code.h"
#include "dialect/Ops.h"

namespace snncc::cpu {

/// The number of neurons in the narrowest vector. Eight spikes make a byte of a mask. LLVM splits a
/// vector where registers are narrower.
inline constexpr int64_t kLanes = 8;

/// The number of spikes in a word of a mask, and of lanes in the widest vector. Frames are padded
/// to whole words.
inline constexpr int64_t kWordBits = 64;

/// Neurons that are computed together, as a few vectors.
struct Tile {
  Expr index;
  int64_t width;
  int64_t lanes;

  static Tile of(snn::LayerOp layer, Expr index) {
    return {index, layer.getTileAttr().getInt(), static_cast<int64_t>(layer.getLanes())};
  }

  int64_t vectors() const { return width / lanes; }
  Expr firstNeuronOf(int64_t vector) const { return index * width + vector * lanes; }
};

/// Some steps of a block, or some bands or tiles of a layer.
struct Range {
  Expr first;
  Expr end;

  void forEach(llvm::function_ref<void(Expr)> body) const { first.code().loop(first, end, body); }
};

/// Returns a layer's size, rounded up to whole tiles.
inline int64_t paddedSizeOf(snn::LayerOp layer) {
  return llvm::alignTo(layer.getType().getSize(), *layer.getTile());
}

/// A layer without bands counts as one.
inline int64_t bandSizeOf(snn::LayerOp layer) {
  return layer.getBand().value_or(paddedSizeOf(layer));
}

inline int64_t bandsOf(snn::LayerOp layer) {
  return llvm::divideCeil(paddedSizeOf(layer), bandSizeOf(layer));
}

inline snn::LayerOp layerOf(mlir::Operation *op) { return op->getParentOfType<snn::LayerOp>(); }

/// Returns the pool that is computed in the layer's bands, or null.
inline snn::LayerOp joinedTo(snn::LayerOp layer) {
  auto next = llvm::dyn_cast<snn::LayerOp>(layer->getNextNode());
  return next && next.getJoined() ? next : nullptr;
}

} // namespace snncc::cpu
