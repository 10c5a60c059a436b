// Arithmetic on shapes, and the errors that several ops give about them.
#pragma once

#include "dialect/Ops.h"

namespace snncc::snn {

/// Returns text such as "[16, 8, 8]".
std::string describeShape(llvm::ArrayRef<int64_t> shape);

/// Returns the shape to which NumPy would broadcast the two, if it can.
std::optional<Shape> broadcastShapes(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

Shape rowMajorStrides(llvm::ArrayRef<int64_t> shape);

/// Returns 0, 1, ..., rank - 1.
inline Shape allAxes(int64_t rank) { return llvm::to_vector<4>(llvm::seq(rank)); }

/// Normalises an axis that may be negative, as in Python.
inline int64_t axisFromFront(int64_t axis, int64_t rank) { return axis < 0 ? axis + rank : axis; }

/// Normalises the axes likewise, and sorts them.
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
/// Each of `axes` must be an axis of `shape`, and none may come twice.
mlir::LogicalResult verifyAxes(mlir::Operation *op, llvm::ArrayRef<int64_t> axes,
                               llvm::ArrayRef<int64_t> shape);

} // namespace snncc::snn
