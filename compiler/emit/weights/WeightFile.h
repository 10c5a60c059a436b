// Writes NAME.snnw; see runtime/abi/weights.fbs.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "dialect/Products.h"
#include "runtime/abi/weights_generated.h"

namespace snncc {

abi::ElementType elementTypeOf(snn::ParamOp param);

/// In the order of their weights among the parameters.
llvm::SmallVector<snn::IntProductOp> integerProductsOf(snn::ModelOp prepared);

/// The file has an array for each of the model's parameters, in their order.
mlir::FailureOr<flatbuffers::DetachedBuffer> buildWeightFile(const CompiledModel &compiled);

} // namespace snncc
