// Code that reads the weight file's arrays, which have the shapes that the user wrote, in the order
// in which a kernel's frames lie. It runs once, when a program loads.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/core/Products.h"

namespace snncc {

/// Each parameter's flat array in the weight file.
using WeightArrays = llvm::DenseMap<mlir::Value, Array>;

/// From the first argument of an `abi::Prepare`.
WeightArrays weightArrays(snn::ModelOp model, Expr arrays);

/// Whether an operand is a parameter with a value for each position of its op's result, if only by
/// broadcasting. All are, but for the weights of a product and their ages.
bool isPerNeuron(mlir::OpOperand &operand);

/// After so many positions of `user`'s result, such a parameter repeats. A kernel keeps one period,
/// so a value for each channel takes no more memory in a large image than in a small one.
int64_t periodOf(mlir::Operation *user, mlir::Value param);

/// Writes its values for the first `count` positions, which may be more than the result has.
void spreadParameter(mlir::Operation *user, mlir::Value param, const WeightArrays &arrays,
                     const Array &target, int64_t count);

/// A product's weights as a matrix of terms by channels.
class WeightMatrix {
public:
  WeightMatrix(snn::ProductOp product, const WeightArrays &arrays);

  /// The row that a kernel takes for a term. In a matrix, that is where the term's input lies.
  Expr rowOf(Expr term) const;

  /// More than one lane only where `copyRow` would take them.
  Expr load(Expr term, Expr channel, int64_t lanes = 1) const;

  void copyRow(const Array &target, Expr term, Expr firstChannel, int64_t channels) const;

private:
  mutable snn::ProductOp product;
  Array weights;
  Array ages;
  /// By the channel, and then by each summed loop.
  snn::LinearForm position;
};

} // namespace snncc
