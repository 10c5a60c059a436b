// Where in memory a core op finds the values of one operand.
#pragma once

#include "mlir/IR/AffineMap.h"

#include <optional>

namespace snncc::snn {

using Shape = llvm::SmallVector<int64_t, 4>;

/// `offset` plus each loop's index times its factor.
struct LinearForm {
  int64_t offset = 0;
  Shape factors;

  /// Returns nothing if the expression divides, or names a loop past the last.
  static std::optional<LinearForm> of(mlir::AffineExpr expression, size_t loops);

  /// Whether it gives 0 to `extent - 1` for all indices of these loops.
  bool staysWithin(int64_t extent, llvm::ArrayRef<int64_t> loops) const;
};

/// An indexing map joined with the operand's layout.
struct Access {
  /// An axis of the operand, or several that lie in memory like one.
  struct Axis {
    LinearForm index;
    int64_t extent;
    int64_t stride;
  };

  /// The extents of the result's axes, and then of those that are summed over.
  Shape loops;
  llvm::SmallVector<Axis, 3> axes;

  /// A map with one result counts through the operand in row-major order. If the operand lies in
  /// another order, no linear form may follow that count, and then there is no access.
  static std::optional<Access> of(mlir::AffineMap map, llvm::ArrayRef<int64_t> loops,
                                  llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> strides);

  /// Returns the offset in elements from the operand's start. It holds wherever all indices are in
  /// bounds.
  LinearForm position() const;

  /// Whether it reads each value of the operand at the position where these strides put the result.
  bool keepsPositions(llvm::ArrayRef<int64_t> resultStrides) const;
};

} // namespace snncc::snn
