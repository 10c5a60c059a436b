// The number that ties a weight file to the programs that can use it.
#pragma once

#include "dialect/Ops.h"

namespace snncc {

/// Covers the model's structure as its author wrote it, and its number formats. It leaves out names
/// and the parameters' values, so retrained weights fit; and schedules, so do other targets.
uint64_t signatureOf(snn::ModelOp source, snn::ModelOp prepared);

} // namespace snncc
