// What every back end must read from a model in the same way.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/core/Products.h"

namespace snncc {

/// Returns the maps that came from neurons and cells.
llvm::SmallVector<snn::MapOp> cellsOf(snn::ModelOp model);

/// Returns the cells that output counts, which can overflow. A fault code indexes this list.
llvm::SmallVector<snn::MapOp> countingCells(snn::ModelOp model);

/// Returns the number of values that the output and the probes together have in one step.
int64_t recordedSizeOf(snn::ScanOp scan);

/// Gives a product a layer of its own, unless it has one, and returns that layer.
snn::LayerOp isolate(snn::ProductOp product);

} // namespace snncc
