// What every back end must read from a model in the same way.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/core/Products.h"

namespace snncc {

/// The maps that came from neurons and cells.
llvm::SmallVector<snn::MapOp> cellsOf(snn::ModelOp model);

/// Those that give counts, which can overflow. A fault code holds an index into them.
llvm::SmallVector<snn::MapOp> countingCells(snn::ModelOp model);

/// The values in one step of the output and the probes together.
int64_t recordedSizeOf(snn::ScanOp scan);

} // namespace snncc
