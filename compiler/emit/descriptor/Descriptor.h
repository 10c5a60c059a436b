// Describes a compiled model to the runtime; see runtime/abi/descriptor.fbs.
#pragma once

#include "compiler/emit/CompiledModel.h"

namespace snncc {

flatbuffers::DetachedBuffer buildDescriptor(const CompiledModel &compiled);

} // namespace snncc
