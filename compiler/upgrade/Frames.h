// What version 1 knew of a model's frames: which were computed, in what order their values lay, and
// how large their counts could be.
#pragma once

#include "dialect/Ops.h"

namespace snncc::upgrade {

/// Where each value of a frame lay, for the values in row-major order.
class Order {
public:
  /// The default is row-major order.
  Order() = default;
  Order(int64_t size, llvm::function_ref<int64_t(int64_t)> positionOf);

  int64_t operator[](int64_t index) const { return positions ? (*positions)[index] : index; }
  bool isRowMajor() const { return !positions; }
  bool operator==(const Order &other) const;

private:
  std::shared_ptr<const std::vector<int32_t>> positions;
};

/// Returns the ops that stand directly in the model's scans. An op's index is its place.
llvm::SmallVector<mlir::Operation *> opsByPlace(snn::ModelOp source);

class Frames {
public:
  explicit Frames(snn::ModelOp source);

  /// Whether the output depends on the op's result, or on its state.
  bool isLive(mlir::Operation *op) const { return liveOps.contains(op); }
  /// Whether the output depends on the frame's values.
  bool isRead(mlir::Value frame) const { return readFrames.contains(frame); }

  /// The usual order is channels last in a model with convolutions, and row-major in any other.
  Order usualOrderOf(mlir::Value frame) const;

  /// Returns the usual order, except for the input, which was row-major, and for ops that only
  /// rename values.
  Order orderOf(mlir::Value frame) const { return orders.lookup(frame); }

  /// Returns the largest value of a frame of spikes or counts.
  int64_t boundOf(mlir::Value frame) const { return bounds.lookup(frame); }

private:
  void findLive(mlir::Value output);
  Order findOrder(mlir::Value frame) const;
  int64_t findBound(mlir::Value frame) const;

  llvm::DenseSet<mlir::Operation *> liveOps;
  llvm::DenseSet<mlir::Value> readFrames;
  bool convolves = false;
  /// The key is the shape, so that the frames of a deep network share their orders.
  mutable llvm::DenseMap<llvm::ArrayRef<int64_t>, Order> usualOrders;
  llvm::DenseMap<mlir::Value, Order> orders;
  llvm::DenseMap<mlir::Value, int64_t> bounds;
};

} // namespace snncc::upgrade
