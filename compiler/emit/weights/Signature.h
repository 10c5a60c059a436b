// The number that ties a weight file to the programs that can use it.
#pragma once

#include "dialect/Products.h"

namespace snncc {

/// The model as its author wrote it: a line for each op, in pre-order. It leaves out the names of
/// layers and the parameters' values, so retrained weights fit.
std::vector<std::string> structureOf(snn::ModelOp source);

/// Covers the structure and the number formats. It leaves out schedules, so other targets fit.
uint64_t signatureOf(llvm::ArrayRef<std::string> structure, snn::ModelOp prepared);

} // namespace snncc
