// Arithmetic on shapes, and the errors that several ops give about them.
#pragma once

#include "dialect/Ops.h"

namespace snncc::snn {

/// As in "[16, 8, 8]".
std::string describeShape(llvm::ArrayRef<int64_t> shape);

/// The shape to which NumPy would broadcast the two, if it can.
std::optional<Shape> broadcastShapes(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

/// How far apart the neighbours along each axis lie in row-major order.
Shape rowMajorStrides(llvm::ArrayRef<int64_t> shape);

/// 0, 1, ... up to the last axis.
inline Shape allAxes(int64_t rank) { return llvm::to_vector<4>(llvm::seq(rank)); }

/// An axis as Python counts them, with -1 for the last.
inline int64_t axisFromFront(int64_t axis, int64_t rank) { return axis < 0 ? axis + rank : axis; }

/// Such axes, counted from the front and in rising order.
Shape sortedAxes(llvm::ArrayRef<int64_t> axes, int64_t rank);

ValueKind widestKindOf(mlir::ValueRange frames);

/// These fail with an error that gives what was expected and what was found.
mlir::LogicalResult verifyResult(mlir::Operation *op, llvm::ArrayRef<int64_t> shape,
                                 ValueKind kind);
mlir::LogicalResult verifyBroadcast(mlir::Operation *op, llvm::StringRef role,
                                    llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to);
/// A parameter that is left out passes.
mlir::LogicalResult verifyParameter(mlir::Operation *op, llvm::StringRef role, mlir::Value param,
                                    llvm::ArrayRef<int64_t> shape);
/// Each must be an axis of `shape`, and none may come twice.
mlir::LogicalResult verifyAxes(mlir::Operation *op, llvm::ArrayRef<int64_t> axes,
                               llvm::ArrayRef<int64_t> shape);

} // namespace snncc::snn
