// Where the CPU kernels keep each thing, in the three buffers that the runtime gives them.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "compiler/codegen/cpu/Tile.h"
#include "dialect/core/Products.h"

#include "llvm/ADT/MapVector.h"

namespace snncc::cpu {

/// A product walks the bits of a mask of up to so many spikes itself: a list would cost more.
inline constexpr int64_t kMostUnlistedSpikes = 2 * kWordBits;

/// A frame that outlives its layer. It has a row for each step of a block, after row 0, which is
/// the step before the block. A row is a bit mask, 16-bit counts or floats; its padding holds
/// anything.
struct FrameSlots {
  snn::FrameType type;
  /// Its buffer in `scratch`.
  Layout memory;
  Slot rows;
  /// The last row of the block before, in the state. Only if the frame is carried.
  Slot kept;

  /// Only if an integer product reads counts, or a longer mask: the indices that are not zero, row
  /// after row, ...
  Slot events;
  /// ... where each row's begin, ...
  Slot starts;
  /// ... for counts, the sum of each row, ...
  Slot totals;
  /// ... and room to list the words of one row that are not zero.
  Slot busyWords;
};

/// A frame as an op sees it: in the step itself, or, if carried, one step late.
struct FrameUse {
  const FrameSlots *slots;
  int64_t lag;
};

/// A convolution's part of `scratch`. Stamps.h explains the image.
struct ImageSlots {
  /// All of the output's are zero between steps. The border's are never read.
  Slot sums;
  /// The same in 64 bits, if they may be needed.
  Slot wideSums;
  /// The output's sums without gaps, unless the layer takes them from the image.
  Slot flatSums;
  /// For `anyWindowExceeds`.
  Slot anchored;
  /// In a sparse layer: a byte for each position, and a list of the output's pixels that have it
  /// set.
  Slot isAwake;
  Slot awake;
};

/// What a layer needs of `scratch` only while it runs.
struct LayerSlots {
  Layout work;
  Layout zeros;
  /// A tile of i32 and one of i64, for a product whose sums outgrow the registers.
  Slot spilledTile;
  Slot wideTile;
};

class Storage {
public:
  /// Its slots in `scratch` lie at the offsets of the scan's buffers, once those are assigned.
  explicit Storage(snn::ScanOp scan);

  /// Lists in the IR the buffers that those slots take.
  void askForBuffers() const;

  FrameUse frame(mlir::Value value) const;

  /// A parameter in `prepared`, laid out for the op that uses it: a matrix as `Buffers::matrixRow`
  /// finds it, a convolution's weights as stamps, and the rest as one period and a tile more.
  const Slot &parameter(mlir::Operation *user, mlir::Value param) const {
    return parameters.find({user, param})->second;
  }
  const auto &allParameters() const { return parameters; }

  /// For a product that has them, [tile][group][the group's spikes][neuron] in `prepared`.
  Slot lookupTables(mlir::Operation *product) const { return tables.lookup(product); }

  /// A cell's variables in `state`, as [variable][neuron].
  const Slot &variables(snn::MapOp cell) const { return cells.find(cell)->second; }

  /// A history's ring in `state`.
  const Slot &ring(snn::HistoryOp history) const { return rings.find(history)->second; }

  const ImageSlots &image(mlir::Operation *product) const { return images.find(product)->second; }
  /// Whether one convolution's image may lie where another's did.
  bool sharesImages() const { return images.size() > 1; }

  const LayerSlots &layerOf(mlir::Operation *op) const {
    return layers.find(op->getParentOp())->second;
  }

  Layout prepared;
  Layout state;

private:
  void placeFrame(mlir::Value value, int64_t paddedSize);
  void placeEvents(mlir::Value value);
  void placeLayer(snn::LayerOp layer);
  void placeProduct(snn::LayerOp layer, snn::ProductOp product);
  Slot placeMatrix(snn::LayerOp layer, snn::ProductOp product);
  void placeImage(snn::LayerOp layer, snn::ProductOp product);

  mutable snn::ScanOp scan; // The accessors of ops are not const.
  int64_t rows;
  llvm::MapVector<mlir::Value, FrameSlots> frames;
  llvm::MapVector<std::pair<mlir::Operation *, mlir::Value>, Slot> parameters;
  llvm::DenseMap<mlir::Operation *, Slot> tables;
  llvm::DenseMap<mlir::Operation *, Slot> cells;
  llvm::DenseMap<mlir::Operation *, Slot> rings;
  llvm::DenseMap<mlir::Operation *, ImageSlots> images;
  llvm::DenseMap<mlir::Operation *, LayerSlots> layers;
};

/// The arguments of a kernel that hold the slots.
struct Buffers {
  const Storage &storage;
  Expr prepared;
  Expr state;
  Expr scratch;

  Array parameter(mlir::Operation *user, mlir::Value param) const {
    return storage.parameter(user, param).in(prepared);
  }
  /// A parameter's values for one of a tile's vectors.
  Expr perNeuron(mlir::Operation *user, mlir::Value param, Tile tile, int64_t vector) const;
  /// A tile's part of one row.
  Array matrixRow(mlir::Operation *user, mlir::Value param, Tile tile, Expr row) const;
};

/// A layer's size in whole tiles.
inline int64_t paddedSizeOf(snn::LayerOp layer) {
  return llvm::alignTo(layer.getType().getSize(), *layer.getTile());
}

} // namespace snncc::cpu
