// Access to the values of parameters, for the passes that compute with them.
#pragma once

#include "dialect/Ops.h"

#include <vector>

namespace snncc {

/// The elements of a tensor of f32. It must be an `snn.param` with a value; otherwise this fails,
/// with an error.
inline mlir::FailureOr<std::vector<float>> parameterValues(mlir::Value tensor) {
  auto param = tensor.getDefiningOp<snn::ParamOp>();
  if (!param || !param.getValue())
    return mlir::emitError(tensor.getLoc(), "this parameter has no value");
  const auto values = llvm::cast<mlir::DenseElementsAttr>(*param.getValue()).getValues<float>();
  return std::vector<float>(values.begin(), values.end());
}

inline void eraseUnusedParameters(snn::ModelOp model) {
  for (snn::ParamOp param : llvm::make_early_inc_range(model.getOps<snn::ParamOp>()))
    if (param->use_empty())
      param.erase();
}

} // namespace snncc
