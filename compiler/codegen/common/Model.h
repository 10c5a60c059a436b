// What every back end must read from a model in the same way.
#pragma once

#include "compiler/codegen/common/Memory.h"
#include "dialect/Ops.h"

namespace snncc {

/// The input or the layer's result that `frame` stands for, through a carry or a loop.
mlir::Value storedAs(snn::ScanOp scan, mlir::Value frame);

/// The values in one step of all of a gather's inputs.
int64_t inputSizeOf(snn::GatherOp gather);

llvm::SmallVector<snn::CellOp> cellsOf(snn::ModelOp model);

/// The cells that give counts, which can overflow. A fault code holds an index into them.
llvm::SmallVector<snn::CellOp> countingCells(snn::ModelOp model);

/// The values in one step of the output and the probes together.
int64_t recordedSizeOf(snn::ScanOp scan);

/// Each parameter's flat array in the weight file, from the first argument of an `abi::Prepare`.
llvm::DenseMap<mlir::Value, Array> weightArrays(snn::ModelOp model, Expr arrays);

} // namespace snncc
