// Where the CPU kernels keep each thing, in the three buffers that the runtime gives them.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "compiler/codegen/cpu/Tile.h"
#include "dialect/core/Products.h"

#include "llvm/ADT/MapVector.h"

namespace snncc::cpu {

/// Masks of up to this many spikes get no event list, since walking their bits is cheaper.
inline constexpr int64_t kMostUnlistedSpikes = 2 * kWordBits;

/// A frame that outlives its layer. It has a row for each step of a block, after row 0, which is
/// the step before the block. A row is a bit mask, 16-bit counts or floats; its padding holds
/// anything.
struct FrameSlots {
  snn::FrameType type;
  /// The frame's buffer in `scratch`.
  Layout memory;
  Slot rows;
  /// The previous block's last row, in `state`. Only a carried frame has it.
  Slot kept;

  /// The indices of the nonzero neurons, row after row. This slot and those below exist only if
  /// counts, or a mask longer than `kMostUnlistedSpikes`, are read as events.
  Slot events;
  /// The position in `events` at which each row begins.
  Slot starts;
  /// The sum of each row. Only a frame of counts has it.
  Slot totals;
  /// Room to list the nonzero words of one row.
  Slot busyWords;
};

/// A frame as an op sees it. `lag` is 1 if the op reads the previous step, and otherwise 0.
struct FrameUse {
  const FrameSlots *slots;
  int64_t lag;
};

/// A convolution's part of `scratch`. Stamps.h explains the image.
struct ImageSlots {
  /// The sums inside the output are zero between steps. Those in the border are never read.
  Slot sums;
  /// The same sums in 64 bits. They exist only if 32 bits may overflow.
  Slot wideSums;
  /// A copy of the output's sums without gaps. It exists only if tiles can span pixels.
  Slot flatSums;
  /// Working memory for `anyWindowExceeds`.
  Slot anchored;
  /// A sparse layer has a flag for each position of the image, and a list of the flagged output
  /// pixels.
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
  /// Slots in `scratch` get their real offsets only once the scan's buffers have been assigned.
  explicit Storage(snn::ScanOp scan);

  /// Lists in the IR the buffers that those slots take.
  void askForBuffers() const;

  FrameUse frame(mlir::Value value) const;

  /// Returns a parameter's slot in `prepared`, laid out for the op that uses it: a matrix for
  /// `Buffers::matrixRow`, a convolution's weights as stamps, and the rest as one period plus a
  /// tile.
  const Slot &parameter(mlir::Operation *user, mlir::Value param) const {
    return parameters.find({user, param})->second;
  }
  const auto &allParameters() const { return parameters; }

  /// Returns a product's tables in `prepared`, if any, as [tile][group][spike pattern][neuron].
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
  /// Loads a parameter's values for one of a tile's vectors.
  Expr perNeuron(mlir::Operation *user, mlir::Value param, Tile tile, int64_t vector) const;
  /// Returns a tile's part of one row of weights.
  Array matrixRow(mlir::Operation *user, mlir::Value param, Tile tile, Expr row) const;
};

/// Returns a layer's size, rounded up to whole tiles.
inline int64_t paddedSizeOf(snn::LayerOp layer) {
  return llvm::alignTo(layer.getType().getSize(), *layer.getTile());
}

} // namespace snncc::cpu
