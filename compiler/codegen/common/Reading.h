// Code that follows a core op's indices: from a position in its result to one in an operand.
#pragma once

#include "compiler/code/Code.h"
#include "dialect/Ops.h"

namespace snncc {

/// The indices that `count`, an i32, has reached in loops of these extents, outermost first.
llvm::SmallVector<Expr> digitsOf(Expr count, llvm::ArrayRef<int64_t> extents);

/// In the type of the first index. The others may be scalars where that is a vector.
Expr evaluate(const snn::LinearForm &form, llvm::ArrayRef<Expr> indices);

class Reading {
public:
  explicit Reading(mlir::OpOperand &operand);

  struct Place {
    /// Zero where the index is outside the operand.
    Expr position;
    /// Null if it never is.
    Expr isInside;
  };

  /// For an i32 position in the result, or a vector of them, and the indices of the summed loops.
  Place locate(Expr neuron, llvm::ArrayRef<Expr> summed = {}) const;

  /// How far apart it reads for `lanes` neighbours from a multiple of that on, if that is always
  /// the same, and they are inside the operand all or none.
  std::optional<int64_t> strideAcross(int64_t lanes) const;

  /// After so many positions of the result it reads the same again, as a parameter for each channel
  /// does.
  int64_t period() const;

private:
  struct Limit {
    snn::LinearForm index;
    int64_t extent;
  };

  /// The result's axes as they lie in memory. Those that step evenly from one into the next are
  /// joined, which saves dividing. The forms have a factor for each, and for each summed loop.
  snn::Shape loops;
  snn::LinearForm position;
  llvm::SmallVector<Limit, 2> limits;
};

} // namespace snncc
