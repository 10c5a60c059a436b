// Adds the descriptor's state parts, which fix the layout of a saved state.
#pragma once

#include "compiler/emit/CompiledModel.h"
#include "runtime/abi/descriptor_generated.h"

namespace snncc {

std::vector<flatbuffers::Offset<abi::StatePart>>
addStateParts(flatbuffers::FlatBufferBuilder &builder, const CompiledModel &compiled);

} // namespace snncc
