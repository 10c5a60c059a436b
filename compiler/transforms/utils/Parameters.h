// The values of parameters, and the arrays that an op keeps in the weight file.
#pragma once

#include "dialect/Ops.h"

#include <vector>

namespace snncc {

/// Fails, with an error, unless `tensor` is an `snn.param` with a value.
mlir::LogicalResult expectValue(mlir::Value tensor);

/// Returns the elements of an f32 parameter that has a value.
mlir::FailureOr<std::vector<float>> parameterValues(mlir::Value tensor);

/// Returns those elements, broadcast to `shape` as in NumPy.
std::vector<float> broadcastValues(mlir::Value tensor, llvm::ArrayRef<int64_t> shape);

inline llvm::StringRef nameOfParameter(mlir::Value tensor) {
  return tensor.getDefiningOp<snn::ParamOp>().getName();
}

/// Creates a parameter before the scan of `user`. Its key in the weight file is that op's place and
/// `role`. An operand's role is its number, and an array derived from the operands has a word.
mlir::Value createArray(mlir::Operation *user, const llvm::Twine &role, const llvm::Twine &name,
                        mlir::RankedTensorType type, mlir::ElementsAttr values);

template <typename Element>
mlir::Value createArray(mlir::Operation *user, const llvm::Twine &role, const llvm::Twine &name,
                        llvm::ArrayRef<int64_t> shape, const std::vector<Element> &values) {
  mlir::Builder types(user);
  const auto type = mlir::RankedTensorType::get(
      shape, std::is_same_v<Element, float> ? mlir::Type(types.getF32Type()) : types.getI32Type());
  return createArray(user, role, name, type,
                     mlir::DenseElementsAttr::get(type, llvm::ArrayRef(values)));
}

void eraseUnusedParameters(snn::ModelOp model);

} // namespace snncc
