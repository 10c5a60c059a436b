// Writes NAME.snnw; see runtime/abi/weights.fbs.
#pragma once

#include "dialect/Ops.h"
#include "runtime/abi/weights_generated.h"

namespace snncc {

abi::ElementType elementTypeOf(snn::ParamOp param);

/// The file has an array for each of the model's parameters, in their order.
mlir::FailureOr<flatbuffers::DetachedBuffer> buildWeightFile(snn::ModelOp model,
                                                             uint64_t signature);

} // namespace snncc
