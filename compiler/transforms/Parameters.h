// Access to the values of parameters, for the passes that compute with them.
#pragma once

#include "dialect/Ops.h"

#include <vector>

namespace snncc {

/// Fails, with an error, unless `tensor` is an `snn.param` with a value.
inline mlir::LogicalResult expectValue(mlir::Value tensor) {
  auto param = tensor.getDefiningOp<snn::ParamOp>();
  if (!param || !param.getValue())
    return mlir::emitError(tensor.getLoc(), "this parameter has no value");
  return mlir::success();
}

/// The elements of such a parameter of f32.
inline mlir::FailureOr<std::vector<float>> parameterValues(mlir::Value tensor) {
  if (failed(expectValue(tensor)))
    return mlir::failure();
  auto param = tensor.getDefiningOp<snn::ParamOp>();
  const auto values = llvm::cast<mlir::DenseElementsAttr>(*param.getValue()).getValues<float>();
  return std::vector<float>(values.begin(), values.end());
}

inline void eraseUnusedParameters(snn::ModelOp model) {
  for (snn::ParamOp param : llvm::make_early_inc_range(model.getOps<snn::ParamOp>()))
    if (param->use_empty())
      param.erase();
}

} // namespace snncc
