// Where the CPU kernels keep each thing, in the three buffers that the runtime gives them.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/Ops.h"

#include "llvm/ADT/MapVector.h"

namespace snncc::cpu {

/// The neurons in a vector. Eight spikes make a byte of a mask; LLVM splits narrower registers.
inline constexpr int64_t kLanes = 8;

/// The spikes in a word of a mask. Frames are padded to whole words.
inline constexpr int64_t kWordBits = 64;

/// A product walks the bits of a mask of up to so many spikes itself: a list would cost more.
inline constexpr int64_t kMostUnlistedSpikes = 2 * kWordBits;

/// A frame that outlives its layer. It has a row for each step of a block, after row 0, which is
/// the step before the block. A row is a bit mask, 16-bit counts or floats; its padding holds
/// anything.
struct FrameSlots {
  snn::FrameType type;
  Slot rows;
  /// The last row of the block before, in the state. Only if the frame is carried.
  Slot kept;

  /// Only if an integer product reads counts, or a longer mask: the indices that are not zero, row
  /// after row, ...
  Slot events;
  /// ... where each row's begin, ...
  Slot starts;
  /// ... and, for counts, the sum of each row.
  Slot totals;
};

/// A frame as an op sees it: in the step itself, or, if carried, one step late.
struct FrameUse {
  const FrameSlots *slots;
  int64_t lag;
};

class Storage {
public:
  explicit Storage(snn::ScanOp scan);

  FrameUse frame(mlir::Value value) const;
  const auto &allFrames() const { return frames; }

  /// A parameter in `prepared`, laid out for the op that uses it: a matrix or a table as
  /// [tile][row][neuron]; a convolution's weights flat; the rest with a value for each neuron,
  /// padded to whole tiles.
  const Slot &parameter(mlir::Operation *user, mlir::Value param) const {
    return parameters.find({user, param})->second;
  }
  const auto &allParameters() const { return parameters; }

  /// A cell's variables in `state`, as [variable][neuron].
  const Slot &variables(snn::CellOp cell) const { return cells.find(cell)->second; }

  /// A convolution's sums, [pixel][channel] and then a spare pixel, in `scratch`. Or a gather's
  /// values, which are in `state` if it keeps a history.
  const Slot &workspace(mlir::Operation *op) const { return workspaces.find(op)->second; }
  /// The same sums in 64 bits, for a convolution that may need them.
  const Slot &wideSums(mlir::Operation *op) const { return wideWorkspaces.find(op)->second; }

  /// One tile of floats in `scratch`, for a product that cannot keep its sums in registers.
  const Slot &spilledTile() const { return spill; }

  Layout prepared;
  Layout state;
  Layout scratch;

private:
  void placeFrame(mlir::Value value, int64_t paddedSize);
  void placeEvents(FrameSlots &frame);
  void placeLayer(snn::LayerOp layer);
  Slot placeParameter(snn::LayerOp layer, mlir::Operation *user, mlir::RankedTensorType type);
  void placeWorkspace(snn::LayerOp layer, mlir::Operation *op);

  mutable snn::ScanOp scan; // The accessors of ops are not const.
  int64_t rows;
  llvm::MapVector<mlir::Value, FrameSlots> frames;
  llvm::MapVector<std::pair<mlir::Operation *, mlir::Value>, Slot> parameters;
  llvm::DenseMap<mlir::Operation *, Slot> cells;
  llvm::DenseMap<mlir::Operation *, Slot> workspaces;
  llvm::DenseMap<mlir::Operation *, Slot> wideWorkspaces;
  Slot spill;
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
};

/// A layer's size in whole tiles.
inline int64_t paddedSizeOf(snn::LayerOp layer) {
  return llvm::alignTo(layer.getType().getSize(), *layer.getTile());
}

} // namespace snncc::cpu
