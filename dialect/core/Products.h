// The contractions that have weights. Like upstream's `ConstantIntOp`, these classes name cases of
// one op, and work with `isa` and `walk`.
#pragma once

#include "dialect/Ops.h"

namespace snncc::snn {

class ProductOp : public ContractOp {
public:
  using ContractOp::ContractOp;
  static bool classof(mlir::Operation *op) {
    return llvm::isa<ContractOp>(op) && !llvm::isa<FrameType>(op->getOperand(1).getType());
  }

  mlir::TypedValue<FrameType> getInput() { return getLhs(); }
  mlir::Value getWeights() { return getRhs(); }
  /// For messages: its name, or else that of its weights.
  llvm::StringRef getReadableName();

  /// The axis of the result by which the weights differ.
  int64_t getChannelAxis();
  int64_t getChannels() { return getType().getShape()[getChannelAxis()]; }
  /// The terms of one sum. In a convolution they count kernel rows, columns and then channels.
  int64_t getTerms() { return mlir::ShapedType::getNumElements(getOver()); }

  /// Nothing for a matrix, whose terms count through its input in row-major order. A matrix for
  /// each token is a convolution of a single row, with a kernel of one.
  std::optional<Window> getWindow();
  bool isConvolution() { return getChannelAxis() != getType().getRank() - 1; }
};

/// A product of spikes or counts, once its weights are integers.
class IntProductOp : public ProductOp {
public:
  using ProductOp::ProductOp;
  static bool classof(mlir::Operation *op) {
    return llvm::isa<ContractOp>(op) && llvm::cast<ContractOp>(op).getLimbs();
  }

  int64_t getLimbs() { return getLimbsAttr().getInt(); }
  int64_t getInputBound() { return getInput().getType().getLargest(); }
  /// Whether some weights and input could take a sum past an int32. It depends on shapes alone, so
  /// that retrained weights fit the same code.
  bool mayOverflow();

  /// The largest magnitude that so many signed 8-bit limbs hold with either sign.
  static int64_t largestWeight(int64_t limbs) {
    return ((int64_t{1} << 8 * limbs) - 1) / 255 * 127;
  }
};

class RealProductOp : public ProductOp {
public:
  using ProductOp::ProductOp;
  static bool classof(mlir::Operation *op) {
    return llvm::isa<ProductOp>(op) && !llvm::isa<IntProductOp>(op);
  }
};

/// Nothing unless `op` is a product with a window.
inline std::optional<Window> windowOf(mlir::Operation *op) {
  auto product = llvm::dyn_cast<ProductOp>(op);
  return product ? product.getWindow() : std::nullopt;
}

} // namespace snncc::snn
