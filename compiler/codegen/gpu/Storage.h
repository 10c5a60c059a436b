// Where the GPU kernels keep each thing. Both schedules use this one layout: the general one has
// the frames in global memory, and the fused one in shared memory.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/core/Products.h"

#include "llvm/ADT/MapVector.h"

namespace snncc::gpu {

/// A warp computes an integer product in tiles of so many neurons by so many rows, ...
inline constexpr int64_t kTileNeurons = 16;
inline constexpr int64_t kTileRows = 8;
/// ... over so many inputs at a time, ...
inline constexpr int64_t kTileDepth = 64;
/// ... of which a lane loads so many at once.
inline constexpr int64_t kLaneDepth = 16;

/// The most bytes that one instruction loads or stores. Every row is a multiple of it.
inline constexpr int64_t kVectorBytes = 16;

/// A frame has a row for each step and sample, after those of the step before the first. A row
/// holds floats, or bytes: the low bytes of its counts and, if they can exceed 255, then the high
/// ones.
struct FrameLayout {
  snn::FrameType type;
  int64_t planes;
  int64_t planeBytes;
  int64_t rowBytes;
  /// Its buffer's offset. The frame lies at that times the number of rows.
  int64_t offsetPerRow;
  /// The last step's row, in the state. Only if the frame is carried.
  Slot kept;
};

/// Whether a product's weights are held as f16, rather than as limbs.
bool multipliesHalves(snn::IntProductOp product);

class Storage {
public:
  explicit Storage(snn::ScanOp scan);

  /// Lists in the IR the buffers that the frames take.
  void askForBuffers() const;

  snn::ScanOp getScan() const { return scan; }
  mlir::MLIRContext *context() const { return scan.getContext(); }

  const FrameLayout &frame(mlir::Value value) const;
  bool isCarried(mlir::Value value) const { return scan.isLate(value); }
  llvm::SmallVector<const FrameLayout *> carriedFrames() const;
  /// Of all frames together, once their buffers are assigned.
  int64_t bytesPerRow() const { return scan.getScratchAttr().getInt(); }

  /// A product's weights in `prepared`: [limb][neuron][input] of bytes or of f16 bits, or
  /// [input][neuron] of floats. Neurons and inputs are padded with zeros to whole tiles. Within a
  /// tile of an integer product, `placeOfWeight` gives the order.
  const Slot &weights(mlir::Operation *product) const { return matrices.find(product)->second; }
  const auto &allWeights() const { return matrices; }

  /// Any other parameter, in `prepared`: one period of it, and a tile more.
  const Slot &parameter(mlir::Operation *user, mlir::Value param) const {
    return parameters.find({user, param})->second;
  }
  const auto &allParameters() const { return parameters; }

  /// A cell's variables in a sample's `state`, as [variable][neuron]. Or a history's rings, as
  /// [place][input] with their cursors in a last row.
  const Slot &variables(mlir::Operation *op) const { return states.find(op)->second; }

  Layout prepared;
  Layout state;

private:
  void placeFrame(mlir::Value value);
  void placeOp(mlir::Operation *op);

  mutable snn::ScanOp scan; // The accessors of ops are not const.
  llvm::MapVector<mlir::Value, FrameLayout> frames;
  llvm::MapVector<mlir::Operation *, Slot> matrices;
  llvm::MapVector<std::pair<mlir::Operation *, mlir::Value>, Slot> parameters;
  llvm::DenseMap<mlir::Operation *, Slot> states;
};

/// A product's neurons, or the output channels of one group of a convolution, in whole tiles.
int64_t paddedGroupOf(mlir::Operation *product);
int64_t neuronTilesOf(mlir::Operation *product);

inline int64_t paddedInputsOf(snn::IntProductOp product) {
  return llvm::alignTo(product.getTerms(), kTileDepth);
}

} // namespace snncc::gpu
