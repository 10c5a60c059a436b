// What the descriptor says of a model's products, for statistics and for a synaptic gain.
#pragma once

#include "dialect/Ops.h"
#include "runtime/abi/descriptor_generated.h"

namespace snncc {

std::vector<flatbuffers::Offset<abi::Connection>>
addConnections(flatbuffers::FlatBufferBuilder &builder, snn::ModelOp prepared);

/// Whether `param` is a product's scale or bias, or its weights if those are real.
bool isSynaptic(snn::ParamOp param);

} // namespace snncc
