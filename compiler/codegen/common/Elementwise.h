// Code for the ops that treat each neuron alone. It serves any number of lanes, and so any target.
//
// A neuron's value is an i1 for a spike, an i32 for a count, and an f32 for a real.
#pragma once

#include "compiler/codegen/common/Gathering.h"
#include "dialect/core/Products.h"
#include "runtime/abi/Program.h"

namespace snncc {

/// Applies whichever of a scale and a bias `product` has to its sum, an f32.
Expr finishProduct(snn::ProductOp product, Expr sum, llvm::function_ref<Expr(mlir::Value)> load);

struct MapStep {
  Expr output;
  llvm::SmallVector<Expr> state;
};

/// One step of a map whose arithmetic is pinned. Counts come out unchecked.
MapStep emitMap(snn::MapOp cell, llvm::ArrayRef<Expr> inputs, llvm::ArrayRef<Expr> params,
                llvm::ArrayRef<Expr> state);

/// What a back end supplies to compute a layer.
struct LayerHooks {
  Lanes lanes;
  /// Reads a frame from outside the layer, at the lanes' own positions.
  llvm::function_ref<Expr(mlir::Value)> load;
  llvm::function_ref<Expr(snn::MapOp, llvm::ArrayRef<Expr> inputs)> stepMap;
  /// Gives the result of a product or a history.
  llvm::function_ref<Expr(mlir::Operation *)> connection;
};

/// One step of a layer; gives its result.
Expr emitLayer(snn::LayerOp layer, const LayerHooks &hooks);

/// `value` as the model's output: an f32, and if it is a NaN, the same NaN on every processor.
Expr toOutput(Expr value);

/// Folds one step's output into a summary of f64.
Expr reduce(abi::Reduction reduction, Expr summary, Expr output);

/// Emits `body` for each reduction, under a test of the i32 that picks one at run time.
void switchOnReduction(Expr reduction, llvm::function_ref<void(abi::Reduction)> body);

} // namespace snncc
